"""A request in the queue, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa

from webmill.crawl.tables import DUE, PARSED, State
from webmill.table import Table

PRIVATE = "private address"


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
    fetched_at: datetime | None = None
    location: str | None = None
    content_type: str | None = None
    directives: str | None = None
    """The X-Robots-Tag headers that bind us."""
    headers: str | None = None
    body: bytes | None = None
    is_outage: bool = False
    """The failure says nothing of the page: it may well be there tomorrow."""
    retry_after: float = 0.0

    @property
    def is_page(self) -> bool:
        return self.body is not None and self.request.kind in PARSED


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


def response_rows(responses: Sequence[Response], table: Table) -> pa.Table:
    """The table's columns, taken from the responses and their requests."""
    requests = [response.request for response in responses]
    holders = {name: requests if name in Request._fields else responses for name in table.columns}
    return table.conform({name: [getattr(one, name) for one in holders[name]] for name in holders})
