"""Crawl from the seeds, round by round, until the frontier is empty or the budget is spent."""

from dataclasses import replace
from itertools import groupby
from math import ceil
from operator import attrgetter

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import encode, first_rows
from webmill.crawl import frontier, tables
from webmill.crawl.buckets import host_name, registered_domain
from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.errors import WebmillError
from webmill.index.tables import DOCUMENTS

from .fetch import FETCH
from .parse import PARSE, in_buckets


def survey_seeds(seeds: pa.Table, task: Task) -> dict[str, object]:
    addresses = sorted({urls.seed_url(written) for written in seeds["url"].to_pylist()})
    hosts = set(map(host_name, addresses))
    task.count("_domains", len(set(map(registered_domain, hosts))) if len(hosts) > 1 else 1)
    return {"url": addresses, "is_named": [True] * len(addresses)}


def seed_requests(scope: pa.Table, task: Task) -> pa.Table:
    requests = [Request(url, Kind.SEED.value) for url in scope["url"].to_pylist()]
    return in_buckets(frontier.as_rows(requests), task)


def log_unfetched(queue: pa.Table, task: Task) -> dict[str, object]:
    reasons = pa.repeat("crawl.max_pages was reached", len(queue))
    states = pa.repeat(State.QUEUED.value, len(queue))
    return {"url": queue["url"], "depth": queue["depth"], "state": states, "reason": reasons}


def last_word(log: pa.Table, task: Task) -> pa.Table:
    """A URL that was refused and later fetched has several rows."""
    newest_first = log[::-1] if len(log) else log
    rows = newest_first.take(first_rows(encode(newest_first["url"])[0])).sort_by("url")
    for counted in pc.value_counts(rows["reason"].drop_null()).to_pylist():
        task.count(f"skipped/{counted['values']}", counted["counts"])
    task.count("redirects", pc.sum(pc.equal(rows["state"], State.REDIRECTED.value)).as_py() or 0)
    task.count("stale pages", pc.sum(pc.equal(rows["state"], State.STALE.value)).as_py() or 0)
    return rows


SURVEY = Step(
    "survey", reads=tables.SEEDS, partitions=1, reduce=survey_seeds, writes=[tables.SCOPE]
)
INJECT = replace(PARSE, name="inject", reads=tables.SCOPE, map=seed_requests)
ABANDON = Step("abandon", reads=tables.QUEUE, map=log_unfetched, appends=[tables.URL_LOG])
LIST_URLS = Step("urls", reads=tables.URL_LOG, key="url", reduce=last_word, writes=[tables.URLS])


def plan(run: Run) -> Plan:
    if not run.rows(tables.SEEDS):
        return
    settings = run.settings(CrawlSettings)
    surveyed = yield SURVEY
    buckets = ceil(surveyed["_domains"] / settings.domains_per_bucket)
    run.bind(tables.EARLIER_RESPONSES, run.previous(tables.RESPONSES))
    yield INJECT.using(buckets, buckets=buckets)

    pages = answers = 0
    while run.rows(tables.QUEUE) and pages < settings.max_pages:
        run.progress(pages, min(pages + run.rows(tables.QUEUE), settings.max_pages))
        busy = sorted({part.partition for part in run.parts(tables.QUEUE)})
        idle_hosts = [part for part in run.parts(tables.HOSTS) if part.partition not in busy]
        stored = len(run.parts(tables.RESPONSES))
        fetched = yield FETCH.using(budgets=share_out(settings.max_pages - pages, busy))
        pages, answers = pages + fetched["pages"], answers + fetched["_answers"]
        run.bind(tables.HOSTS, run.parts(tables.HOSTS) + idle_hosts)
        run.bind(tables.ROUND_RESPONSES, run.parts(tables.RESPONSES)[stored:])
        choose_runs_to_merge(run)
        yield PARSE.using(buckets, buckets=buckets)

    yield ABANDON
    listed = yield LIST_URLS
    if not answers:
        reasons = [name.removeprefix("skipped/") for name in listed if name.startswith("skipped/")]
        raise WebmillError(f"no seed could be fetched: {'; '.join(reasons)}")


def share_out(budget: int, buckets: list[int]) -> dict[str, int]:
    each, extra = divmod(budget, len(buckets))
    return {str(bucket): each + (place < extra) for place, bucket in enumerate(buckets)}


def choose_runs_to_merge(run: Run) -> None:
    kept, merging, bucket_of = [], [], attrgetter("partition")
    for _, parts in groupby(sorted(run.parts(tables.SEEN), key=bucket_of), bucket_of):
        runs = list(parts)
        count = frontier.runs_to_keep([part.rows for part in runs])
        kept += runs[:count]
        merging += runs[count:]
    run.bind(tables.SEEN, kept)
    run.bind(tables.MERGING, merging)


JOB = Job(
    SURVEY,
    INJECT,
    FETCH,
    PARSE,
    ABANDON,
    LIST_URLS,
    plan=plan,
    writes=[tables.URLS, tables.RESPONSES, DOCUMENTS],
)
