"""A request in the queue, and what came of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from webmill.crawl.tables import State


class Request(NamedTuple):
    url: str
    kind: str
    depth: int = 0
    hops: int = 0
    """The redirects that led here."""
    attempts: int = 0


@dataclass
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
        return self.body is not None and self.request.kind in ("page", "seed")

    def row(self) -> dict[str, Any]:
        return self.request._asdict() | vars(self)


def outage(request: Request, reason: str) -> Response:
    return Response(request, State.FAILED, reason, is_outage=True)
