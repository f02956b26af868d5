"""Crawl from the seeds, round by round, until the frontier is empty or the budget is spent."""

from collections.abc import Generator, Sequence
from functools import partial
from math import ceil
from time import monotonic

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.crawl import tables
from webmill.crawl.buckets import domain_of, host_of
from webmill.crawl.messages import FORBIDDEN, Request
from webmill.crawl.parameters import Parameters
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind
from webmill.engine import Counters, Job, Plan, Run, Step, Task, named
from webmill.errors import WebmillError
from webmill.focus.tables import EXAMPLES
from webmill.graph.tables import REDIRECTS
from webmill.index.tables import DOCUMENTS
from webmill.refresh.settings import RefreshSettings

from ..optional import OptionalSteps
from . import canonical, copies, gather, offline, outages, recall
from .expand import ABANDON, EXPAND, choose_runs_to_merge
from .fetch import FETCH
from .parse import HAS_SITE, PARSE, scope_rows, urgent
from .policy import Policy, choose_policy
from .report import FIND_LOOPS, LIST_REDIRECTS, LIST_URLS, what_limited


def survey_seeds(seeds: pa.Table, task: Task) -> dict[str, object]:
    settings = task.settings(CrawlSettings)
    plain = Parameters(settings.drop_parameters).drop
    addresses = sorted({plain(urls.seed_url(written)) for written in seeds["url"].to_pylist()})
    task.count("_domains", len({domain_of(host_of(address)) for address in addresses}))
    return scope_rows(addresses, True, settings)


def seed_requests(scope: pa.Table, task: Task) -> pa.Table:
    seeds = scope.filter(pc.field("is_named") & HAS_SITE)["url"]
    return urgent([Request(url, Kind.SEED) for url in seeds.to_pylist()], task)


SURVEY = Step(
    "survey", reads=tables.SEEDS, partitions=1, reduce=survey_seeds, writes=[tables.SCOPE]
)
INJECT = Step("inject", reads=tables.SCOPE, map=seed_requests, appends=[tables.DISCOVERED])


def plan(run: Run) -> Plan:
    if not run.rows(tables.SEEDS):
        return
    surveyed = yield SURVEY
    buckets = ceil(surveyed["_domains"] / run.settings(CrawlSettings).domains_per_bucket)
    yield from copies.look_up(run, buckets)
    is_offline = run.settings(RefreshSettings).fetch is False
    policy, totals = choose_policy(run, buckets, is_offline), Counters()
    if is_offline:
        if not run.rows(copies.EARLIER_URLS):
            run.note("no site has been crawled yet, and this run fetches nothing")
        yield offline.LAND
        yield from policy.prepare(partial(walk, totals))
        yield offline.KEEP_ALL
        yield from read_round(policy, [])
        yield from finish(policy)
        return

    started = monotonic()
    yield from policy.prepare(partial(walk, totals))
    if totals["rounds"]:  # the examples are pages of the crawl too
        yield from parse_since(policy, [])
    yield INJECT.using(buckets=buckets)
    yield from walk(totals, policy)
    run.note(what_limited(totals, monotonic() - started))
    listed = yield from finish(policy)
    if not totals["_answers"]:
        reasons = (
            "robots.txt forbids it" if one == FORBIDDEN else one for one in named("_reason", listed)
        )
        failure = f"no seed could be fetched: {'; '.join(reasons)}"
        if not run.rows(copies.EARLIER_URLS):
            raise WebmillError(failure)
        run.alert(failure)
    if totals["stale pages"]:
        yield from outages.judge(run)


def walk(totals: Counters, policy: Policy) -> Plan:
    """Crawl from what is in `discovered`, and add to the totals."""
    run = policy.run
    yield from policy.steer()
    expanded = yield from expand(policy)
    while (budget := policy.max_pages - totals["pages"]) > 0:
        if run.rows(tables.DUE):
            known = totals["pages"] + max(expanded["_waiting"], run.rows(tables.DUE))
            run.progress(totals["pages"], min(known, policy.max_pages))
            yield from crawl_round(totals, policy, budget)
        elif not (yield from policy.refill()):
            return
        expanded = yield from expand(policy)


def crawl_round(totals: Counters, policy: Policy, budget: int) -> Plan:
    run = policy.run
    busy = sorted({part.partition for part in run.parts(tables.DUE)})
    idle_hosts = [part for part in run.parts(tables.HOSTS) if part.partition not in busy]
    before = [*run.parts(tables.RESPONSES), *run.parts(tables.LOOSE_RESPONSES)]
    totals.update((yield FETCH.using(budgets=share_out(budget, busy))), rounds=1)
    run.bind(tables.HOSTS, run.parts(tables.HOSTS) + idle_hosts)
    policy.params["round"] = totals["rounds"]
    yield from read_round(policy, before)
    yield from policy.steer()


def expand(policy: Policy) -> Generator[Step, Counters, Counters]:
    choose_runs_to_merge(policy.run)
    expanded = yield EXPAND.using(policy.buckets)
    policy.run.bind(tables.DISCOVERED, [])
    yield from gather.gather(policy.run)
    return expanded


def read_round(policy: Policy, before: Sequence[object]) -> Plan:
    """Follow the copies that stand, and parse the responses that are new since `before`."""
    yield from recall.recall(policy.run, policy.params | {"passes_on": policy.passes_on})
    yield from parse_since(policy, before)


def parse_since(policy: Policy, before: Sequence[object]) -> Plan:
    run, earlier = policy.run, set(before)
    responses = (tables.RESPONSES, tables.LOOSE_RESPONSES, tables.UNSTORED_RESPONSES)
    new = [part for table in responses for part in run.parts(table) if part not in earlier]
    run.bind(tables.ROUND_RESPONSES, new)
    policy.parsed += yield policy.using(policy.parse)


def finish(policy: Policy) -> Generator[Step, Counters, Counters]:
    run = policy.run
    run.bind(tables.MERGING_SEEN, [])
    run.bind(tables.MERGING_QUEUE, [])
    if run.rows(tables.DUE) or run.rows(tables.HEADS):
        yield ABANDON
    yield FIND_LOOPS
    if run.rows(canonical.VARIANTS):
        partitions = run.partitions_for(canonical.VARIANTS, tables.URL_LOG)
        yield canonical.LIST.using(partitions)
        yield canonical.FOLD.using(partitions)
    yield from policy.conclude()
    yield from copies.keep(run)
    yield from gather.gather(run, is_last=True)
    yield LIST_REDIRECTS
    return (yield LIST_URLS)


def share_out(budget: int, buckets: list[int]) -> dict[str, int]:
    each, extra = divmod(budget, len(buckets))
    return {str(bucket): each + (place < extra) for place, bucket in enumerate(buckets)}


SELECTIVE = [tables.VERDICTS, tables.NAVIGATION, tables.PROBES, EXAMPLES]
JOB = Job(
    *(SURVEY, INJECT, FETCH, PARSE, EXPAND, ABANDON, FIND_LOOPS, LIST_URLS, LIST_REDIRECTS),
    *(canonical.LIST, canonical.FOLD, outages.JUDGE),
    *copies.STEPS,
    *offline.STEPS,
    *recall.STEPS,
    *gather.STEPS,
    plan=plan,
    writes=[tables.URLS, tables.RESPONSES, DOCUMENTS, REDIRECTS, *SELECTIVE],
    resumes=True,
)
JOB.steps = OptionalSteps(JOB.steps)
