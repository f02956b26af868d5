"""The last step of a crawl round: queue the new URLs, and choose what is due next."""

from itertools import groupby
from operator import attrgetter

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import frontier, tables
from webmill.crawl.buckets import hosts_of
from webmill.crawl.queue import Queue
from webmill.crawl.scope import Scope, site_of
from webmill.crawl.seen import Seen, runs_to_keep
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import State
from webmill.engine import STRING, Run, Step, Task

FRONTIER = [tables.SEEN, tables.MERGING_SEEN, tables.QUEUE, tables.MERGING_QUEUE, tables.HEADS]


def expand_frontier(discovered: pa.Table, task: Task) -> pa.Table:
    settings = task.settings(CrawlSettings)
    seen, queue = open_frontier(task)
    found = frontier.distinct(discovered, settings)
    entries, refused = frontier.admit(found, seen, scope_for(found, task), settings)
    task.emit(tables.URL_LOG, with_state(refused, State.SKIPPED))
    queue.add(entries)

    due, hosts = task.read(tables.DUE), task.read(tables.HOSTS)
    limit = max(frontier.MAX_ROUND_REQUESTS - len(due), 0)
    taken = queue.take(lambda names: frontier.room_of(names, hosts, due, settings), limit)
    task.emit(tables.SEEN, seen.new_run())
    task.emit(tables.QUEUE, queue.new_run)
    task.emit(tables.HEADS, queue.heads)
    task.count("_waiting", queue.size)
    taken = tables.DUE.conform(taken.append_column("attempts", pa.repeat(0, len(taken))))
    return pa.concat_tables([due, taken]).combine_chunks()


def open_frontier(task: Task) -> tuple[Seen, Queue]:
    seen = Seen(task.read_each(tables.SEEN), task.read_each(tables.MERGING_SEEN))
    runs = task.read_each(tables.QUEUE), task.read_each(tables.MERGING_QUEUE)
    return seen, Queue(*runs, task.read(tables.HEADS), seen)


def scope_for(found: pa.Table, task: Task) -> Scope:
    """The part of the scope that matters here, since there may be a great many seeds."""
    settings, seeds = task.settings(CrawlSettings), task.read(tables.SCOPE)
    hosts = pc.unique(hosts_of(found["url"])).to_pylist()
    sites = pa.array([site_of(host, settings) for host in hosts], STRING)
    return Scope(seeds["url"].filter(pc.is_in(seeds["site"], sites)).to_pylist(), settings)


def with_reason(rows: pa.Table, state: State, reason: str) -> pa.Table:
    return with_state(rows, state).append_column("reason", pa.repeat(reason, len(rows)))


def with_state(rows: pa.Table, state: State) -> pa.Table:
    return rows.append_column("state", pa.repeat(state.value, len(rows)))


def log_unfetched(hosts: pa.Table, task: Task) -> pa.Table:
    """Only a budget leaves URLs in the queue."""
    columns, budget = ["url", "kind", "depth", "via"], task.settings(CrawlSettings).max_host_pages
    waiting = [open_frontier(task)[1].waiting(), task.read(tables.DUE)]
    rows = pa.concat_tables(each.select(columns) for each in waiting)
    spent = hosts["name"].filter(pc.greater_equal(hosts["pages"], budget or 1 << 62))
    reasons = pc.if_else(
        pc.is_in(hosts_of(rows["url"]), spent),
        "crawl.max_host_pages was reached",
        "crawl.max_pages was reached",
    )
    return with_state(rows, State.QUEUED).append_column("reason", reasons)


EXPAND = Step(
    "expand",
    reads=tables.DISCOVERED,
    key="bucket",
    reduce=expand_frontier,
    aligned=[*FRONTIER, tables.DUE, tables.HOSTS],
    shared=[tables.SCOPE],
    writes=[tables.DUE, tables.HEADS],
    appends=[tables.QUEUE, tables.SEEN, tables.URL_LOG],
)
ABANDON = Step(
    "abandon",
    reads=tables.HOSTS,
    reduce=log_unfetched,
    aligned=[*FRONTIER, tables.DUE],
    appends=[tables.URL_LOG],
)


def choose_runs_to_merge(run: Run) -> None:
    bucket_of = attrgetter("partition")
    for table, shortest in (tables.SEEN, tables.MERGING_SEEN), (tables.QUEUE, tables.MERGING_QUEUE):
        kept, merging = [], []
        for _, parts in groupby(sorted(run.parts(table), key=bucket_of), bucket_of):
            runs = list(parts)
            count = runs_to_keep([part.rows for part in runs])
            kept += runs[:count]
            merging += runs[count:]
        run.bind(table, kept)
        run.bind(shortest, merging)
