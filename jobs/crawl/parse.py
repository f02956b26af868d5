"""The second half of a crawl round: parse the responses, and queue the URLs that are new."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import frontier, tables
from webmill.crawl.buckets import buckets_of
from webmill.crawl.contents import Contents
from webmill.crawl.scope import TOO_DEEP, Scope
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.engine import STRING, Step, Task
from webmill.graph.tables import ALIASES
from webmill.index.tables import DOCUMENTS
from webmill.section import MB


def parse_responses(responses: pa.Table, task: Task) -> pa.Table:
    contents, rows = Contents(), responses.drop_columns("body").to_pylist()
    for row, body in zip(rows, responses["body"], strict=True):
        contents.add(row, body.as_py())
    documents, requests = contents.finish()
    task.emit(DOCUMENTS, documents)
    logged = [row for row in rows if row["kind"] != Kind.ROBOTS]
    task.emit(tables.URL_LOG, pa.Table.from_pylist(logged, tables.URL_LOG.schema))
    moved = responses.select(["url", "location"]).drop_null()
    task.emit(ALIASES, moved.rename_columns(["name", "leads_to"]))
    return in_buckets(requests, task)


def in_buckets(requests: pa.Table, task: Task) -> pa.Table:
    return requests.append_column("bucket", [buckets_of(requests["url"], task.params["buckets"])])


def expand_frontier(discovered: pa.Table, task: Task) -> pa.Table:
    merging = task.read_each(tables.MERGING)
    new = frontier.shallowest(frontier.unseen(discovered, task.read_each(tables.SEEN) + merging))
    scope = Scope(task.read(tables.SCOPE)["url"].to_pylist(), task.settings(CrawlSettings))
    objections = pa.array(map(scope.objection, frontier.as_requests(new)), STRING)
    judged = new.append_column("reason", objections)

    refused = judged.filter(objections.is_valid())
    task.emit(
        tables.URL_LOG, refused.append_column("state", pa.repeat(State.SKIPPED.value, len(refused)))
    )
    # A shorter way to a URL may yet be found, and the scope grows while seeds redirect.
    may_change = pc.is_in(objections, pa.array([TOO_DEEP, "out of scope"], STRING))
    settled = judged.filter(pc.invert(may_change)).select(["url"])
    task.emit(tables.SEEN, pa.concat_tables([*merging, settled]).sort_by("url").combine_chunks())
    admitted = new.filter(objections.is_null())
    return admitted.append_column("attempts", pa.repeat(0, len(admitted)))


PARSE = Step(
    "parse",
    reads=tables.ROUND_RESPONSES,
    split_bytes=6 * MB,
    map=parse_responses,
    shuffles=tables.DISCOVERED,
    key="bucket",
    reduce=expand_frontier,
    aligned=[tables.SEEN, tables.MERGING],
    shared=[tables.SCOPE],
    appends=[tables.QUEUE, tables.SEEN, tables.URL_LOG, DOCUMENTS, ALIASES],
)
