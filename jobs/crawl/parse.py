"""The second step of a crawl round: read the responses for documents and links."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, join
from webmill.crawl import tables
from webmill.crawl.buckets import buckets_of, host_of, hosts_of
from webmill.crawl.columns import with_columns
from webmill.crawl.contents import Contents, Row
from webmill.crawl.links import follow_links
from webmill.crawl.messages import Request, request_rows
from webmill.crawl.orders import URGENT
from webmill.crawl.revisits import validators
from webmill.crawl.scope import site_of
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind
from webmill.engine import STRING, Step, Task
from webmill.graph.tables import ALIASES
from webmill.index.tables import DOCUMENTS
from webmill.refresh.origins import stamp
from webmill.section import MB

from .canonical import VARIANTS

HAS_SITE = pc.field("site") != ""
"""The rows of `scope` that are seeds, and not examples."""


def parse_responses(responses: pa.Table, task: Task) -> pa.Table:
    return requests_from(*read_responses(responses, task), task)


def contents_of(responses: pa.Table, task: Task) -> tuple[Contents, list[Row]]:
    contents = Contents(task.settings(CrawlSettings))
    times = responses["fetched_at"].cast(pa.int64())  # a datetime takes ten times as long to make
    heads = with_columns(responses, **validators(responses), fetched_at=times).drop_columns("body")
    rows = heads.to_pylist()
    for row, body in zip(rows, responses["body"], strict=True):
        contents.add(row, body.as_buffer().to_pybytes() if body.is_valid else None)
    return contents, rows


def read_responses(
    responses: pa.Table, task: Task, with_places: bool = False
) -> tuple[pa.Table, Contents]:
    """Store all that the responses tell, and return their pages, whose links are yet to follow."""
    settings = task.settings(CrawlSettings)
    contents, rows = contents_of(responses, task)
    pages = contents.pages(with_places)
    store_documents(pages, rows, task)

    logged = [row | {"round": task.params["round"]} for row in rows if row["kind"] != Kind.ROBOTS]
    task.emit(tables.URL_LOG, pa.Table.from_pylist(logged, tables.URL_LOG.schema))
    moved = [row for row in rows if row["location"] not in (None, row["url"])]
    # The crawl goes on from where a seed lands.
    if landings := [row["location"] for row in moved if row["kind"] == Kind.SEED]:
        task.emit(tables.SCOPE, scope_rows(landings, False, settings))

    names, targets = [row["url"] for row in moved], [row["location"] for row in moved]
    task.emit(ALIASES, {"name": names, "leads_to": targets})
    return pages, contents


def requests_from(pages: pa.Table, contents: Contents, task: Task) -> pa.Table:
    linked = follow_links(pages, task.params["round"], task.settings(CrawlSettings))
    task.count("links shortened by crawl.drop_parameters", len(linked.shortened))
    task.emit(ALIASES, linked.shortened)
    return in_buckets(pa.concat_tables([contents.requests(), linked.requests]), task)


def origins_of(body_hashes: Column, code: str) -> Column:
    """These sort after the origins of files, so a fetched page wins its id."""
    return pc.if_else(body_hashes.is_valid(), join(f"~{code} ", body_hashes.cast(STRING)), None)


def store_documents(pages: pa.Table, rows: list[Row], task: Task) -> None:
    """A page that names another on its host as canonical waits until that one is known."""
    canonicals = {
        row["url"]: row["canonical"]
        for row in rows
        if row.get("canonical") and host_of(row["canonical"]) == host_of(row["url"])
    }
    shown = pages if pc.all(pages["is_shown"]).as_py() else pages.filter(pages["is_shown"])
    # What only parsing can tell of a page keeps it from being passed on unparsed.
    plain = {row["url"]: row.get("body_hash") for row in rows if not row.get("refreshes")}
    hashes = [None if url in canonicals else plain.get(url) for url in shown["url"].to_pylist()]
    origins = origins_of(pa.array(hashes, pa.int64()), task.params["code"])
    same_text, shown = shown["same_text"], stamp(shown, hosts_of(shown["url"]), origins)
    if canonicals:
        named = pa.array(map(canonicals.get, shown["url"].to_pylist()), STRING)
        variants = with_columns(shown, canonical=named, same_text=same_text)
        task.emit(VARIANTS, variants.filter(named.is_valid()))
        shown = shown.filter(named.is_null())
    task.emit(DOCUMENTS, shown)


def scope_rows(seeds: list[str], is_named: bool, settings: CrawlSettings) -> dict[str, object]:
    sites = [site_of(host_of(seed), settings) for seed in seeds]
    return {"url": seeds, "site": sites, "is_named": [is_named] * len(seeds)}


def urgent(requests: list[Request], task: Task) -> pa.Table:
    """As rows of `discovered` that go before any link."""
    rows = request_rows(requests).append_column("score", pa.repeat(URGENT, len(requests)))
    return in_buckets(tables.DISCOVERED.conform(rows), task)


def in_buckets(requests: pa.Table, task: Task) -> pa.Table:
    return with_columns(requests, bucket=buckets_of(requests["url"], task.params["buckets"]))


PARSE = Step(
    "parse",
    reads=tables.ROUND_RESPONSES,
    split_bytes=10 * MB,
    map=parse_responses,
    appends=[tables.DISCOVERED, tables.URL_LOG, tables.SCOPE, DOCUMENTS, VARIANTS, ALIASES],
)
