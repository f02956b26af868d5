"""Crawl from the seeds, round by round, until the frontier is empty or the budget is spent."""

from collections import Counter
from dataclasses import replace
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
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.errors import WebmillError
from webmill.graph.tables import ALIASES
from webmill.index.tables import DOCUMENTS

from . import canonical, gather, recall
from .expand import ABANDON, choose_runs_to_merge
from .fetch import FETCH
from .parse import PARSE, in_buckets, scope_rows
from .report import FIND_LOOPS, LIST_URLS, named, what_limited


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
INJECT = replace(PARSE, name="inject", reads=tables.SCOPE, map=seed_requests)


def plan(run: Run) -> Plan:
    if not run.rows(tables.SEEDS):
        return
    settings = run.settings(CrawlSettings)
    surveyed = yield SURVEY
    buckets = ceil(surveyed["_domains"] / settings.domains_per_bucket)
    expanded = yield INJECT.using(buckets, buckets=buckets)

    totals: Counter[str] = Counter()
    started = monotonic()
    while run.rows(tables.DUE) and (budget := settings.max_pages - totals["pages"]) > 0:
        known = totals["pages"] + max(expanded["_waiting"], run.rows(tables.DUE))
        run.progress(totals["pages"], min(known, settings.max_pages))
        yield from fetch_round(run, budget, totals)
        choose_runs_to_merge(run)
        expanded = yield PARSE.using(buckets, buckets=buckets, round=totals["rounds"])
        yield from gather.gather(run)
    run.note(what_limited(totals, monotonic() - started))
    yield from finish(run, totals)


def fetch_round(run: Run, budget: int, totals: Counter[str]) -> Plan:
    """Fetch what is due, and make the responses of this round a table."""
    busy = sorted({part.partition for part in run.parts(tables.DUE)})
    idle_hosts = [part for part in run.parts(tables.HOSTS) if part.partition not in busy]
    before = {table: len(run.parts(table)) for table in (tables.RESPONSES, tables.LOOSE_RESPONSES)}
    totals.update((yield FETCH.using(budgets=share_out(budget, busy))), rounds=1)
    run.bind(tables.HOSTS, run.parts(tables.HOSTS) + idle_hosts)
    yield from recall.recall(run, totals)
    added = [part for table, count in before.items() for part in run.parts(table)[count:]]
    run.bind(tables.ROUND_RESPONSES, added)


def finish(run: Run, totals: Counter[str]) -> Plan:
    run.bind(tables.MERGING_SEEN, [])
    run.bind(tables.MERGING_QUEUE, [])
    if run.rows(tables.DUE) or run.rows(tables.HEADS):
        yield ABANDON
    yield FIND_LOOPS
    if run.rows(canonical.VARIANTS):
        partitions = run.partitions_for(canonical.VARIANTS, tables.URL_LOG)
        yield canonical.LIST.using(partitions)
        yield canonical.FOLD.using(partitions)
    yield from gather.gather(run, is_last=True)
    listed = yield LIST_URLS
    if not totals["_answers"]:
        raise WebmillError(f"no seed could be fetched: {'; '.join(named(listed, '_reason '))}")


def share_out(budget: int, buckets: list[int]) -> dict[str, int]:
    each, extra = divmod(budget, len(buckets))
    return {str(bucket): each + (place < extra) for place, bucket in enumerate(buckets)}


JOB = Job(
    *(SURVEY, INJECT, FETCH, PARSE, ABANDON, FIND_LOOPS, LIST_URLS),
    *(canonical.LIST, canonical.FOLD),
    *recall.STEPS,
    *gather.STEPS,
    plan=plan,
    writes=[tables.URLS, tables.RESPONSES, DOCUMENTS, ALIASES],
    resumes=True,
)
