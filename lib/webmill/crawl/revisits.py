"""Ask again for what an earlier run fetched, and tell whether its copy still stands."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from webmill.arrays import find_sorted, numbers
from webmill.crawl.messages import Response
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.kernel import Array
from webmill.table import STRING

NOT_MODIFIED = 304
VALIDATORS = {
    "etag": ("ETag", "If-None-Match"),
    "last_modified": ("Last-Modified", "If-Modified-Since"),
}

Copy = dict[str, Any]
"""A row of `COPIES`."""


def body_hash(body: bytes, content_type: str | None, directives: str | None) -> int:
    return xxh3_64_intdigest(body, xxh3_64_intdigest(f"{content_type} {directives}".encode())) >> 1


def validators(headers: str | None) -> dict[str, str | None]:
    lines = (line.partition(": ") for line in (headers or "").split("\n"))
    given = {
        name.lower(): value for name, _, value in lines if value.isascii() and value.isprintable()
    }
    return {column: given.get(header.lower()) for column, (header, _) in VALIDATORS.items()}


def copies_of(urls: Sequence[str], copies: pa.Table) -> dict[str, Copy]:
    rows = find_sorted(pa.array(urls, STRING), copies["url"])
    found = copies.take(rows[rows >= 0])
    return dict(zip(found["url"].to_pylist(), found.to_pylist(), strict=True))


def conditions(copy: Copy) -> dict[str, str]:
    """A 304 need not repeat X-Robots-Tag, so a page that had one is asked for whole."""
    if copy["body_hash"] is None or copy["directives"]:
        return {}
    return {header: copy[column] for column, (_, header) in VALIDATORS.items() if copy[column]}


def standing_copy(response: Response, copy: Copy | None, settings: CrawlSettings) -> Copy | None:
    """The copy, updated as a row of `UNCHANGED`, if it stands in for this response."""
    if copy is None:
        return None
    request = response.request._asdict() | (
        {"kind": Kind.SITEMAP} if copy["kind"] == Kind.SITEMAP else {}
    )
    row = copy | request | {"state": State.FETCHED, "reason": None}
    if response.is_outage:
        is_recent = datetime.now(UTC) - copy["fetched_at"] < timedelta(days=settings.outage_days)
        return row | {"state": State.STALE, "reason": response.reason} if is_recent else None
    if response.state == State.QUEUED:  # it was not asked for
        return row
    checked = {"fetched_at": response.fetched_at, "directives": response.directives}
    if response.status == NOT_MODIFIED and conditions(copy):
        return row | checked | {"has_new_directives": bool(response.directives)}
    content = (response.content_type, response.directives)
    if (
        response.is_page
        and response.body is not None
        and body_hash(response.body, *content) == copy["body_hash"]
    ):
        return row | checked | validators(response.headers)
    return None


def most_overdue(copies: pa.Table, budget: int | None) -> Array:
    """Which copies to ask for again. A page is overdue by the time since it was checked, over the
    time for which it had then stayed the same."""
    if budget is None:
        return np.ones(len(copies), bool)
    is_due = ~numbers(copies["body_hash"].is_valid())  # redirects and sitemaps always are
    checked, changed = (
        numbers(copies[name].cast(pa.int64())) for name in ("fetched_at", "changed_at")
    )
    overdue = (1000 * datetime.now(UTC).timestamp() - checked) / (
        np.maximum(checked - changed, 0) + 1
    )
    pages = np.flatnonzero(~is_due)
    is_due[pages[np.argsort(-overdue[pages], kind="stable")[:budget]]] = True
    return is_due
