"""The first half of a crawl round: schedule each bucket's next requests, and fetch them."""

import time
from dataclasses import asdict
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import frontier, tables
from webmill.crawl.buckets import host_name
from webmill.crawl.fetcher import Fetcher
from webmill.crawl.host import Host
from webmill.crawl.messages import Response
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.engine import Step, Task


def fetch_bucket(queue: pa.Table, task: Task) -> pa.Table:
    settings = task.settings(CrawlSettings)
    requests, waiting = frontier.schedule(
        queue, task.params["budgets"][str(task.partition)], settings
    )
    hosts = {row["origin"]: Host(**row) for row in task.read(tables.HOSTS).to_pylist()}
    named = task.read(tables.SCOPE, pc.field("is_named"))["url"].to_pylist()
    ready = max([time.time(), *(host.next_request for host in hosts.values())])
    until = ready + settings.round_seconds + settings.timeout
    if (taken_until := task.claim(until)) is None:
        fetcher = Fetcher(settings, hosts, set(map(host_name, named)), partial(store, task))
        left_over = fetcher.fetch(requests)
    else:  # another attempt may still be fetching
        time.sleep(max(taken_until - time.time(), 0))
        left_over = requests
    task.emit(
        tables.HOSTS, pa.Table.from_pylist(list(map(asdict, hosts.values())), tables.HOSTS.schema)
    )
    return pa.concat_tables([frontier.as_rows(left_over), waiting])


def store(task: Task, responses: list[Response]) -> None:
    use_earlier_copies([response for response in responses if response.is_outage], task)
    rows = pa.Table.from_pylist([response.row() for response in responses], tables.RESPONSES.schema)
    task.emit(tables.RESPONSES, rows)
    task.count("pages", sum(response.is_page for response in responses))
    task.count(
        "_answers",
        sum(response.status is not None and not response.is_outage for response in responses),
    )
    # The crawl goes on from where a seed lands.
    landings = [r.location for r in responses if r.location and r.request.kind == Kind.SEED]
    task.emit(tables.SCOPE, {"url": landings, "is_named": [False] * len(landings)})


def use_earlier_copies(failed: list[Response], task: Task) -> None:
    """An outage is no deletion: what the last run got stands in for what cannot be had."""
    if not failed:
        return
    by_url = {response.request.url: response for response in failed}
    had_content = pc.field("body").is_valid() | pc.field("location").is_valid()
    copies = task.read(tables.EARLIER_RESPONSES, pc.field("url").isin(list(by_url)) & had_content)
    for copy in copies.to_pylist():
        response = by_url[copy["url"]]
        response.state = State.STALE
        for name in ("fetched_at", "location", "content_type", "directives", "body"):
            setattr(response, name, copy[name])


FETCH = Step(
    "fetch",
    reads=tables.QUEUE,
    reduce=fetch_bucket,
    aligned=[tables.HOSTS, tables.EARLIER_RESPONSES],
    shared=[tables.SCOPE],
    writes=[tables.QUEUE, tables.HOSTS],
    appends=[tables.RESPONSES, tables.SCOPE],
)
