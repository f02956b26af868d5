"""Write rows of the table `responses` as WARC 1.1."""

import re
from http.client import responses as PHRASES  # noqa: N812
from importlib.metadata import version
from io import BytesIO
from typing import Any, BinaryIO

import pyarrow as pa
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from webmill.errors import UsageError

NEEDED = ("url", "status", "fetched_at", "location", "content_type", "directives", "body")
UNPRINTABLE = re.compile(r"[^ -~]")


def write_warc(rows: pa.RecordBatchReader, file: BinaryIO, gzip: bool = False) -> int:
    """Write each page, redirect and HTTP error, and return how many there were."""
    if missing := [name for name in NEEDED if name not in rows.schema.names]:
        raise UsageError(
            f"WARC needs the column {', '.join(missing)}: select * from responses where ..."
        )
    writer, count = WARCWriter(file, gzip=gzip, warc_version="1.1"), 0
    about = {"software": f"webmill/{version('webmill')}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("", about))
    for batch in rows:
        for place in range(len(batch)):
            [response] = batch.slice(place, 1).to_pylist()
            if status := _status(response):
                writer.write_record(_record(writer, response, status))
                count += 1
    return count


def _status(response: dict[str, Any]) -> int | None:
    """A stale row has the status of a failure, and the content of the answer before it."""
    status: int = response["status"] or 0
    if not response["fetched_at"]:
        return None
    if response["location"]:
        return status if status // 100 == 3 and status != 304 else 302
    if response["body"] is not None:
        return status if status // 100 == 2 else 200
    return status if status >= 400 else None  # a body that was not kept is not an empty page


def _record(writer: WARCWriter, response: dict[str, Any], status: int) -> Any:
    body = response["body"] or b""
    own = {"WARC-Date": response["fetched_at"].strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
    if response["body"] is None:
        own["WARC-Truncated"] = "unspecified"
    headers = [*_headers(response), ("Content-Length", str(len(body)))]
    return writer.create_warc_record(
        _one_line(response["url"]),
        "response",
        payload=BytesIO(body),
        length=len(body),
        warc_headers_dict=own,
        http_headers=StatusAndHeaders(
            f"{status} {PHRASES.get(status, 'Unknown')}", headers, "HTTP/1.1"
        ),
    )


def _headers(response: dict[str, Any]) -> list[tuple[str, str]]:
    """Those that were received, and any that the row's own columns add."""
    received = [line.partition(":")[::2] for line in (response.get("headers") or "").split("\n")]
    names = {name.lower() for name, _ in received}
    columns = {"Content-Type": "content_type", "Location": "location", "X-Robots-Tag": "directives"}
    added = [(name, response[key]) for name, key in columns.items() if name.lower() not in names]
    return [
        (_one_line(name), _one_line(value.strip()))
        for name, value in (*received, *added)
        if name and value
    ]


def _one_line(text: str) -> str:
    return UNPRINTABLE.sub("?", text)
