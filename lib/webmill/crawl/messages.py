"""A request in the queue, and what came of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from webmill.arrays import offsets_of
from webmill.crawl.tables import DUE, PARSED, RESPONSES, State
from webmill.table import BYTES

PRIVATE, TIMED_OUT, LOST = "private address", "timed out", "connection lost"
FORBIDDEN = "robots.txt"
NOT_MODIFIED = 304


class Request(NamedTuple):
    url: str
    kind: str
    depth: int = 0
    via: str | None = None
    """The page, redirect or sitemap that led here."""
    hops: int = 0
    """The redirects and sitemap indexes in a row that led here."""
    attempts: int = 0


@dataclass(slots=True)
class Response:
    request: Request
    state: str
    reason: str | None = None
    status: int | None = None
    fetched_at: int | None = None
    location: str | None = None
    content_type: str | None = None
    directives: str | None = None
    """The X-Robots-Tag headers that bind us, and on a second line any target of Refresh."""
    headers: str | None = None
    body: bytes | None = None
    is_outage: bool = False
    """The failure says nothing of the page: it may well be there tomorrow."""
    retry_after: float = 0.0

    @property
    def is_page(self) -> bool:
        return self.body is not None and self.request.kind in PARSED


def milliseconds() -> int:
    """The time now, as the tables hold it."""
    return time.time_ns() // 1_000_000


def posting(url: str, form: str) -> str:
    """The name of a POST. No link keeps its fragment, so nothing that a site says can make one."""
    return f"{url}#{form}"


def outage(request: Request, reason: str) -> Response:
    return Response(request, State.FAILED, reason, is_outage=True)


def as_requests(rows: pa.Table) -> list[Request]:
    fields = [name for name in Request._fields if name in rows.column_names]
    return list(map(Request, *(rows[name].to_pylist() for name in fields)))


def request_rows(requests: Sequence[Request]) -> pa.Table:
    return DUE.conform({name: [getattr(one, name) for one in requests] for name in DUE.columns})


def response_rows(responses: Sequence[Response]) -> pa.Table:
    requests = [response.request for response in responses]
    columns = {
        name: [getattr(one, name) for one in (requests if name in Request._fields else responses)]
        for name in RESPONSES.columns
    }
    return RESPONSES.conform(columns | {"body": _joined(columns["body"])})


def _joined(bodies: list[bytes | None]) -> pa.Array:
    """With one copy, where pa.array would make several as it grows."""
    is_valid = pa.array([body is not None for body in bodies], pa.bool_()).buffers()[1]
    offsets = pa.py_buffer(offsets_of([len(body or b"") for body in bodies]))
    data = pa.py_buffer(b"".join(filter(None, bodies)))
    return pa.Array.from_buffers(BYTES, len(bodies), [is_valid, offsets, data])
