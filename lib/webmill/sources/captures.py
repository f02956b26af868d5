"""Make documents of an archive's records."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import numbers
from webmill.crawl import headers
from webmill.html.columns import MAX_TITLE_CHARACTERS
from webmill.html.errors import UnreadableError
from webmill.html.media import refuse_unsupported
from webmill.html.parser import Pages
from webmill.index.attributes import attribute
from webmill.index.tables import DOCUMENTS
from webmill.sources.files import Skip
from webmill.sources.http_messages import parse_response

PAGE_STATUSES = (200, 203)


def captures_in(
    records: Iterable[dict[str, Any]], archive: str, max_bytes: int, skip: Skip
) -> Iterator[dict[str, Any]]:
    """The records that hold a page, with its unpacked body as their block, and its directives."""
    for record in records:
        # Archivers keep their own logs and look-ups under other schemes, such as dns:.
        if urls.is_web(record["url"]):
            url = urls.normalise(record["url"])
            try:
                yield record | _page_in(record, url, max_bytes)
            except UnreadableError as error:
                skip(url or record["url"], str(error), f"{archive}@{record['offset']}")


def captures_as_documents(captures: list[dict[str, Any]], archive: str, skip: Skip) -> pa.Table:
    pages, read = Pages(), []
    for one in captures:
        try:
            pages.add(one["block"], one["content_type"], one["url"], one["directives"])
            read.append(one)
        except UnreadableError as error:
            skip(one["url"], str(error), f"{archive}@{one['offset']}")

    given = pa.Table.from_pylist([_document(one, archive) for one in read], DOCUMENTS.schema)
    parsed = pages.table()
    columns = {name: table[name] for table in (given, parsed) for name in table.column_names}
    columns["title"] = pc.coalesce(given["title"], parsed["title"])
    documents, noindex = DOCUMENTS.conform(columns), numbers(parsed["noindex"])
    for url in given["id"].filter(noindex).to_pylist():
        skip(url, "noindex", archive)
    return documents.filter(~noindex) if noindex.any() else documents


def _page_in(record: dict[str, Any], url: str | None, max_bytes: int) -> dict[str, Any]:
    body, content_type, directives = record["block"], record["content_type"], ""
    if not url:
        raise UnreadableError("malformed URL")
    if url == f"{urls.origin_of(url)}/robots.txt":
        raise UnreadableError("robots.txt")
    # ARC files hold some bodies from before HTTP had headers.
    if record["kind"] == "response" and (body[:5] == b"HTTP/" or "/http" in content_type):
        response = parse_response(body)
        if response.status not in PAGE_STATUSES:
            raise UnreadableError(f"HTTP {response.status}")
        content_type = response.headers.get("content-type", [""])[-1]
        refuse_unsupported(content_type)
        body = response.body(max_bytes)
        directives = headers.directives(response.headers.get("x-robots-tag", []))
    elif record["kind"] == "conversion" and content_type == "text/plain":
        content_type += "; charset=utf-8"
    if len(body) > max_bytes:
        raise UnreadableError("larger than read.max_bytes")
    return {"url": url, "block": body, "content_type": content_type, "directives": directives}


def _document(capture: dict[str, Any], archive: str) -> dict[str, Any]:
    """What the archive says of a page."""
    date = _date(capture["date"])
    origin = {"archive": archive, "archive_offset": capture["offset"], "captured_at": date}
    return {
        "id": capture["url"],
        "url": capture["url"],
        "title": _first_line(capture["block"]) if capture["kind"] == "conversion" else None,
        "captured_at": date,
        "attributes": [attribute(*pair) for pair in origin.items() if pair[1] is not None],
    }


def _date(written: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(written)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _first_line(text: bytes) -> str:
    """A WET record begins with its page's title."""
    return text[:MAX_TITLE_CHARACTERS].partition(b"\n")[0].decode(errors="ignore").strip()
