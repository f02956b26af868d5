"""The first half of a crawl round: each bucket fetches the requests that are due."""

import asyncio
import time

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import tables
from webmill.crawl.buckets import hosts_of, without_port
from webmill.crawl.host import Host
from webmill.crawl.messages import Response, as_requests, request_rows, response_rows
from webmill.crawl.settings import CrawlSettings
from webmill.engine import Step, Task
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
    fetcher = Fetcher(as_requests(due.slice(0, budget)), hosts, settings)

    if (taken_until := task.claim(fetcher.ends_by)) is None:
        started, computed, batches = time.monotonic(), time.thread_time(), Batches(task)
        fetcher.fetch(named_hosts(task), batches.add, pc.max(known["last_request"]).as_py() or 0)
        batches.store(batches.open)
        count_time(task, time.monotonic() - started, time.thread_time() - computed, fetcher.waits)
    else:  # another attempt may still be fetching
        time.sleep(max(taken_until - time.time(), 0))
        for host in hosts.values():
            host.begin_request(settings)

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

    def __init__(self, task: Task) -> None:
        self.open: list[Response] = []
        self._task, self._size, self._storing = task, 0, asyncio.Lock()

    async def add(self, response: Response) -> None:
        self.open.append(response)
        self._size += len(response.body or b"")
        if self._size >= BATCH_BYTES:
            batch, self.open, self._size = self.open, [], 0
            async with self._storing:
                await asyncio.to_thread(self.store, batch)

    def store(self, batch: list[Response]) -> None:
        task, rows = self._task, response_rows(batch, tables.RESPONSES)
        task.emit(tables.RESPONSES if rows.nbytes >= BATCH_BYTES else tables.LOOSE_RESPONSES, rows)
        if failed := [response for response in batch if response.is_outage]:
            task.emit(tables.OUTAGES, response_rows(failed, tables.OUTAGES))
        task.count("pages", sum(response.is_page for response in batch))
        answers = [one for one in batch if one.status and one.request.kind != tables.Kind.ROBOTS]
        task.count("_answers", sum(not response.is_outage for response in answers))


FETCH = Step(
    "fetch",
    reads=tables.DUE,
    reduce=fetch_bucket,
    aligned=[tables.HOSTS],
    shared=[tables.SCOPE],
    writes=[tables.DUE, tables.HOSTS, tables.OUTAGES],
    appends=[tables.RESPONSES, tables.LOOSE_RESPONSES],
)
