"""The first step of a crawl round: each bucket fetches the requests that are due."""

import asyncio
import time

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import revisits, tables
from webmill.crawl.buckets import hosts_of, without_port
from webmill.crawl.host import Host
from webmill.crawl.messages import Response, as_requests, request_rows, response_rows
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.engine import Step, Task
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings
from webmill.section import MB

BATCH_BYTES = 4 * MB  # one task's worth of parsing
OWN_WORK = "webmill's own work"


def fetch_bucket(due: pa.Table, task: Task) -> pa.Table:
    from webmill.crawl.fetcher import Fetcher  # only workers should pay for importing aiohttp

    settings, budget = task.settings(CrawlSettings), task.params["budgets"][str(task.partition)]
    known = task.read(tables.HOSTS)
    is_due = pc.is_in(known["name"], pc.unique(hosts_of(due["url"])))
    rows = known.filter(is_due).to_pylist(maps_as_pydicts="strict")
    hosts = {row["name"]: Host(**row) for row in rows}
    requests = as_requests(due.slice(0, budget))
    copies = revisits.copies_of([request.url for request in requests], task.read(tables.COPIES))
    passed_over = {url for url, copy in copies.items() if not copy["is_due"]}
    fetcher = Fetcher((one for one in requests if one.url not in passed_over), hosts, settings)
    fetcher.conditions = {url: revisits.conditions(copy) for url, copy in copies.items()}
    batches = Batches(task, copies)
    batches.open += [Response(one, State.QUEUED) for one in requests if one.url in passed_over]

    if (taken_until := task.claim(fetcher.ends_by)) is None:
        started, computed = time.monotonic(), time.thread_time()
        fetcher.fetch(named_hosts(task), batches.add, pc.max(known["last_request"]).as_py() or 0)
        count_time(task, time.monotonic() - started, time.thread_time() - computed, fetcher.waits)
    else:  # another attempt may still be fetching
        time.sleep(max(taken_until - time.time(), 0))
        for host in hosts.values():
            host.begin_request(settings)
    batches.store(batches.open)

    visited = pa.Table.from_pylist(list(map(vars, hosts.values())), tables.HOSTS.schema)
    task.emit(
        tables.HOSTS, pa.concat_tables([known.filter(pc.invert(is_due)), visited]).combine_chunks()
    )
    return pa.concat_tables([request_rows(fetcher.left_over), due.slice(budget)])


def named_hosts(task: Task) -> set[str]:
    named = task.read(tables.SCOPE, pc.field("is_named"))["url"]
    return set(map(without_port, pc.unique(hosts_of(named)).to_pylist()))


def count_time(task: Task, seconds: float, computing: float, waits: dict[str, float]) -> None:
    """Share the round's time out among its causes, in microseconds."""
    task.count("_fetch time", round(1e6 * seconds))
    task.count(f"_time {OWN_WORK}", round(1e6 * computing))
    for cause, waited in waits.items():
        share = waited / sum(waits.values())
        task.count(f"_time {cause}", round(1e6 * max(seconds - computing, 0) * share))


class Batches:
    """Stores responses a batch at a time, in another thread while fetching goes on."""

    def __init__(self, task: Task, copies: dict[str, revisits.Copy]) -> None:
        self.open: list[Response] = []
        self._task, self._copies = task, copies
        self._size, self._storing = 0, asyncio.Lock()

    async def add(self, response: Response) -> None:
        self.open.append(response)
        self._size += len(response.body or b"")
        if self._size >= BATCH_BYTES:
            batch, self.open, self._size = self.open, [], 0
            async with self._storing:
                await asyncio.to_thread(self.store, batch)

    def store(self, batch: list[Response]) -> None:
        task, settings = self._task, self._task.settings(CrawlSettings)
        if robots := [
            one.request.url for one in batch if one.request.kind == Kind.ROBOTS and one.is_outage
        ]:
            self._copies |= revisits.copies_of(robots, task.read(tables.COPIES))
        standing = [
            revisits.standing_copy(one, self._copies.get(one.request.url), settings)
            for one in batch
        ]
        unchanged = list(filter(None, standing))
        task.emit(tables.UNCHANGED, pa.Table.from_pylist(unchanged, tables.UNCHANGED.schema))
        fresh = [one for one, copy in zip(batch, standing, strict=True) if not copy]
        rows = response_rows(fresh, tables.RESPONSES)
        if (forgotten := matches(rows["url"], task.settings(PageSettings).forget)).any():
            task.emit(tables.UNSTORED_RESPONSES, rows.filter(forgotten))
            rows = rows.filter(~forgotten)
        task.emit(tables.RESPONSES if rows.nbytes >= BATCH_BYTES else tables.LOOSE_RESPONSES, rows)

        known_pages = [copy for copy in unchanged if copy["body_hash"] is not None]
        task.count("pages", sum(one.is_page for one in fresh) + len(known_pages))
        task.count("stale pages", sum(copy["state"] == State.STALE for copy in known_pages))
        answers = [one for one in fresh if one.status and one.request.kind != Kind.ROBOTS]
        task.count("_answers", sum(not one.is_outage for one in answers) + len(known_pages))


FETCH = Step(
    "fetch",
    reads=tables.DUE,
    reduce=fetch_bucket,
    aligned=[tables.HOSTS, tables.COPIES],
    shared=[tables.SCOPE],
    writes=[tables.DUE, tables.HOSTS, tables.UNCHANGED, tables.UNSTORED_RESPONSES],
    appends=[tables.RESPONSES, tables.LOOSE_RESPONSES],
)
