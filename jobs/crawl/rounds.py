"""Crawl from the seeds, round by round, until the frontier is empty or the budget is spent."""

from collections import Counter
from collections.abc import Generator, Sequence
from math import ceil
from time import monotonic

import pyarrow as pa

from webmill import urls
from webmill.crawl import tables
from webmill.crawl.buckets import domain_of, host_of
from webmill.crawl.messages import Request, request_rows
from webmill.crawl.orders import URGENT
from webmill.crawl.parameters import Parameters
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind
from webmill.engine import Counters, Job, Plan, Run, Step, Task, named
from webmill.errors import WebmillError
from webmill.graph.tables import REDIRECTS
from webmill.index.tables import DOCUMENTS
from webmill.refresh.settings import RefreshSettings

from . import canonical, copies, gather, offline, outages, recall
from .expand import ABANDON, EXPAND, choose_runs_to_merge
from .fetch import FETCH
from .parse import PARSE, in_buckets, scope_rows
from .report import FIND_LOOPS, LIST_REDIRECTS, LIST_URLS, what_limited


def survey_seeds(seeds: pa.Table, task: Task) -> dict[str, object]:
    settings = task.settings(CrawlSettings)
    plain = Parameters(settings.drop_parameters).drop
    addresses = sorted({plain(urls.seed_url(written)) for written in seeds["url"].to_pylist()})
    task.count("_domains", len({domain_of(host_of(address)) for address in addresses}))
    return scope_rows(addresses, True, settings)


def seed_requests(scope: pa.Table, task: Task) -> pa.Table:
    rows = request_rows([Request(url, Kind.SEED) for url in scope["url"].to_pylist()])
    rows = rows.append_column("score", pa.repeat(URGENT, len(rows)))
    return in_buckets(tables.DISCOVERED.conform(rows), task)


SURVEY = Step(
    "survey", reads=tables.SEEDS, partitions=1, reduce=survey_seeds, writes=[tables.SCOPE]
)
INJECT = Step("inject", reads=tables.SCOPE, map=seed_requests, writes=[tables.DISCOVERED])


def plan(run: Run) -> Plan:
    if not run.rows(tables.SEEDS):
        return
    surveyed = yield SURVEY
    buckets = ceil(surveyed["_domains"] / run.settings(CrawlSettings).domains_per_bucket)
    yield from copies.look_up(run, buckets)
    if run.settings(RefreshSettings).fetch is False and run.rows(copies.EARLIER_URLS):
        yield offline.LAND
        yield offline.KEEP_ALL
        yield from read_round(run, buckets, 0, [])
        yield from finish(run)
        return

    totals = yield from crawl(run, buckets)
    listed = yield from finish(run)
    if not totals["_answers"]:
        failure = f"no seed could be fetched: {'; '.join(named('_reason', listed))}"
        if not run.rows(copies.EARLIER_URLS):
            raise WebmillError(failure)
        run.alert(failure)
    if totals["stale pages"]:
        yield from outages.judge(run)


def crawl(run: Run, buckets: int) -> Generator[Step, Counters, Counters]:
    max_pages, started = run.settings(CrawlSettings).max_pages, monotonic()
    totals: Counters = Counter()
    yield INJECT.using(buckets=buckets)
    expanded = yield EXPAND.using(buckets)
    while run.rows(tables.DUE) and (budget := max_pages - totals["pages"]) > 0:
        known = totals["pages"] + max(expanded["_waiting"], run.rows(tables.DUE))
        run.progress(totals["pages"], min(known, max_pages))
        busy = sorted({part.partition for part in run.parts(tables.DUE)})
        idle_hosts = [part for part in run.parts(tables.HOSTS) if part.partition not in busy]
        before = [*run.parts(tables.RESPONSES), *run.parts(tables.LOOSE_RESPONSES)]
        totals.update((yield FETCH.using(budgets=share_out(budget, busy))), rounds=1)
        run.bind(tables.HOSTS, run.parts(tables.HOSTS) + idle_hosts)
        yield from read_round(run, buckets, totals["rounds"], before)
        choose_runs_to_merge(run)
        expanded = yield EXPAND.using(buckets)
        yield from gather.gather(run)
    run.note(what_limited(totals, monotonic() - started))
    return totals


def read_round(run: Run, buckets: int, number: int, before: Sequence[object]) -> Plan:
    """Follow the copies that stand, and parse the responses that are new since `before`."""
    params = {"buckets": buckets, "round": number, "code": run.code}
    yield from recall.recall(run, params)
    responses, earlier = (
        (tables.RESPONSES, tables.LOOSE_RESPONSES, tables.UNSTORED_RESPONSES),
        set(before),
    )
    new = [part for table in responses for part in run.parts(table) if part not in earlier]
    run.bind(tables.ROUND_RESPONSES, new)
    yield PARSE.using(None, **params)


def finish(run: Run) -> Generator[Step, Counters, Counters]:
    run.bind(tables.MERGING_SEEN, [])
    run.bind(tables.MERGING_QUEUE, [])
    if run.rows(tables.DUE) or run.rows(tables.HEADS):
        yield ABANDON
    yield FIND_LOOPS
    if run.rows(canonical.VARIANTS):
        partitions = run.partitions_for(canonical.VARIANTS, tables.URL_LOG)
        yield canonical.LIST.using(partitions)
        yield canonical.FOLD.using(partitions)
    yield from copies.keep(run)
    yield from gather.gather(run, is_last=True)
    yield LIST_REDIRECTS
    return (yield LIST_URLS)


def share_out(budget: int, buckets: list[int]) -> dict[str, int]:
    each, extra = divmod(budget, len(buckets))
    return {str(bucket): each + (place < extra) for place, bucket in enumerate(buckets)}


JOB = Job(
    *(SURVEY, INJECT, FETCH, PARSE, EXPAND, ABANDON, FIND_LOOPS, LIST_URLS, LIST_REDIRECTS),
    *(canonical.LIST, canonical.FOLD, outages.JUDGE),
    *copies.STEPS,
    *offline.STEPS,
    *recall.STEPS,
    *gather.STEPS,
    plan=plan,
    writes=[tables.URLS, tables.RESPONSES, DOCUMENTS, REDIRECTS],
    resumes=True,
)
