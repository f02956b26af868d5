"""Make documents of an archive's records."""

from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import numbers
from webmill.crawl import headers
from webmill.html.columns import MAX_TITLE_CHARACTERS
from webmill.html.errors import UnreadableError
from webmill.html.parser import Pages
from webmill.index.attributes import attribute
from webmill.index.tables import DOCUMENTS
from webmill.sources.files import Skip
from webmill.sources.http_messages import parse_response

PAGE_STATUSES = (200, 203)


def captures_as_documents(
    records: list[dict[str, Any]], archive: str, max_bytes: int, skip: Skip
) -> pa.Table:
    pages, own = Pages(), []
    for record in records:
        # Archivers keep their own logs and look-ups under other schemes, such as dns:.
        if not urls.is_web(record["url"]):
            continue
        try:
            if not (url := urls.normalise(record["url"])):
                raise UnreadableError("malformed URL")
            _add(pages, record, url, max_bytes)
        except UnreadableError as error:
            skip(url or record["url"], str(error), f"{archive}@{record['offset']}")
            continue
        date = _date(record["date"])
        origin = {"archive": archive, "archive_offset": record["offset"], "captured_at": date}
        attributes = [attribute(name, value) for name, value in origin.items() if value is not None]
        own.append({"id": url, "url": url, "captured_at": date, "attributes": attributes})
        if record["kind"] == "conversion":
            own[-1]["title"] = _first_line(record["block"])

    given, parsed = pa.Table.from_pylist(own, DOCUMENTS.schema), pages.table()
    columns = {name: table[name] for table in (given, parsed) for name in table.column_names}
    columns["title"] = pc.coalesce(given["title"], parsed["title"])
    documents, noindex = DOCUMENTS.conform(columns), numbers(parsed["noindex"])
    for url in given["id"].filter(noindex).to_pylist():
        skip(url, "noindex", archive)
    return documents.filter(~noindex) if noindex.any() else documents


def _add(pages: Pages, record: dict[str, Any], url: str, max_bytes: int) -> None:
    body, content_type, directives = record["block"], record["content_type"], ""
    if url == f"{urls.origin_of(url)}/robots.txt":
        raise UnreadableError("robots.txt")
    # ARC files hold some bodies from before HTTP had headers.
    if record["kind"] == "response" and (body[:5] == b"HTTP/" or "/http" in content_type):
        response = parse_response(body)
        if response.status not in PAGE_STATUSES:
            raise UnreadableError(f"HTTP {response.status}")
        body, content_type = (
            response.body(max_bytes),
            response.headers.get("content-type", [""])[-1],
        )
        directives = headers.directives(response.headers.get("x-robots-tag", []))
    elif record["kind"] == "conversion" and content_type == "text/plain":
        content_type += "; charset=utf-8"
    if len(body) > max_bytes:
        raise UnreadableError("larger than read.max_bytes")
    pages.add(body, content_type, url, directives)


def _date(written: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(written)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _first_line(text: bytes) -> str:
    """A WET record begins with its page's title."""
    return text[:MAX_TITLE_CHARACTERS].partition(b"\n")[0].decode(errors="ignore").strip()
