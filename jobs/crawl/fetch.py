"""The first step of a crawl round: each bucket fetches the requests that are due."""

import time
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.crawl import revisits, tables
from webmill.crawl.buckets import hosts_of, without_port
from webmill.crawl.columns import rows_for
from webmill.crawl.host import Host
from webmill.crawl.messages import Request, Response, as_requests, request_rows
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import BATCH_BYTES, Kind, State
from webmill.engine import Step, Task
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings

OWN_WORK = "webmill's own work"


def fetch_bucket(due: pa.Table, task: Task) -> pa.Table:
    known, budget = task.read(tables.HOSTS), task.params["budgets"][str(task.partition)]
    is_visited = pc.is_in(known["name"], pc.unique(hosts_of(due["url"])))
    rows = known.filter(is_visited).to_pylist(maps_as_pydicts="strict")
    hosts = {row["name"]: Host(**row) for row in rows}
    last_request = pc.max(known["last_request"]).as_py() or 0
    left_over = fetch_once(due.slice(0, budget), hosts, last_request, task)

    visited = pa.Table.from_pylist(list(map(vars, hosts.values())), tables.HOSTS.schema)
    others = known.filter(pc.invert(is_visited))
    task.emit(tables.HOSTS, pa.concat_tables([others, visited]).combine_chunks())
    return pa.concat_tables([request_rows(left_over), due.slice(budget)])


def fetch_once(
    due: pa.Table, hosts: dict[str, Host], last_request: float, task: Task
) -> list[Request]:
    """Return the requests that are left over: all of them, if another attempt took this round."""
    # Only a worker that fetches should pay for importing asyncio and aiohttp.
    from webmill.crawl.batches import Batches
    from webmill.crawl.fetcher import Fetcher

    settings, copies = task.settings(CrawlSettings), task.read(tables.COPIES)
    conditions = revisits.conditions(rows_for(due["url"], copies))
    fetcher = Fetcher(as_requests(due), hosts, settings, conditions)
    if (taken_until := task.claim(fetcher.ends_by)) is not None:
        time.sleep(max(taken_until - time.time(), 0))
        for host in hosts.values():
            host.begin_request(settings)
        return fetcher.left_over

    batches = Batches(partial(store_batch, copies=copies, hosts=hosts, task=task))
    started, computed = time.monotonic(), time.thread_time()
    fetcher.fetch(named_hosts(task), batches.add, last_request)
    own = time.thread_time() - computed + batches.blocked
    count_time(task, time.monotonic() - started, own, fetcher.waits)
    batches.finish()
    return fetcher.left_over


def store_batch(
    batch: list[Response], copies: pa.Table, hosts: dict[str, Host], task: Task
) -> None:
    fresh, unchanged = revisits.sort_out(batch, copies, task.settings(CrawlSettings))
    task.emit(tables.UNCHANGED, unchanged)
    count_pages(batch, fresh, unchanged, hosts, task)
    if (is_forgotten := matches(fresh["url"], task.settings(PageSettings).forget)).any():
        task.emit(tables.UNSTORED_RESPONSES, fresh.filter(is_forgotten))
        fresh = fresh.filter(~is_forgotten)
    task.emit(tables.RESPONSES if fresh.nbytes >= BATCH_BYTES else tables.LOOSE_RESPONSES, fresh)


def count_pages(
    batch: list[Response], fresh: pa.Table, unchanged: pa.Table, hosts: dict[str, Host], task: Task
) -> None:
    """A copy that stands uses up the budgets as a fetched page does."""
    known = unchanged.select(["url", "state"]).filter(unchanged["body_hash"].is_valid())
    for pages in (fresh["url"].filter(revisits.are_pages(fresh)), known["url"]):
        task.count("pages", len(pages))
        for counted in pc.value_counts(hosts_of(pages)).to_pylist():
            hosts[counted["values"]].pages += counted["counts"]
    task.count("stale pages", numbers(pc.equal(known["state"], State.STALE.value)).sum())
    if len(known) or any(
        one.status and not one.is_outage and one.request.kind != Kind.ROBOTS for one in batch
    ):
        task.count("_answers")


def named_hosts(task: Task) -> set[str]:
    named = task.read(tables.SCOPE, pc.field("is_named"))["url"]
    return set(map(without_port, pc.unique(hosts_of(named)).to_pylist()))


def count_time(task: Task, seconds: float, own: float, waits: dict[str, float]) -> None:
    """Share the round's time out among its causes, in microseconds."""
    task.count("_fetch time", round(1e6 * seconds))
    task.count(f"_time {OWN_WORK}", round(1e6 * min(own, seconds)))
    for cause, waited in waits.items():
        share = waited / sum(waits.values())
        task.count(f"_time {cause}", round(1e6 * max(seconds - own, 0) * share))


FETCH = Step(
    "fetch",
    reads=tables.DUE,
    reduce=fetch_bucket,
    aligned=[tables.HOSTS, tables.COPIES],
    shared=[tables.SCOPE],
    writes=[tables.DUE, tables.HOSTS, tables.UNCHANGED, tables.UNSTORED_RESPONSES],
    appends=[tables.RESPONSES, tables.LOOSE_RESPONSES],
)
