"""Make one HTTP request, within limits of size and time. A redirect is reported, not followed."""

import re
from collections.abc import Set
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from urllib.parse import quote

import aiohttp
from yarl import URL

from webmill import urls
from webmill.crawl.guard import Guard, PrivateAddressError
from webmill.crawl.headers import as_text
from webmill.crawl.messages import Request, Response, outage
from webmill.crawl.robots import AGENT
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State

VERSION = version("webmill")
PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "")
REDIRECTS = (301, 302, 303, 307, 308)
ENCODINGS = ("identity", "gzip", "deflate")
MAX_HEADER_BYTES = 1 << 16
FOR_AGENT = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


class Client:
    def __init__(self, settings: CrawlSettings, named_hosts: Set[str]) -> None:
        self._max_bytes = settings.max_bytes
        self._guard = Guard(named_hosts)
        contact = f" (+{settings.contact})" if settings.contact else ""
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self._guard),
            headers={
                "User-Agent": f"{AGENT}/{VERSION}{contact}",
                "Accept-Encoding": "gzip, deflate",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=settings.timeout),
            max_field_size=MAX_HEADER_BYTES,
            read_bufsize=1 << 20,
        )

    async def get(self, request: Request) -> Response:
        try:
            url = URL(request.url, encoded=True)
            self._guard.check(url.raw_host or "", url.raw_host or "")
            async with self._session.get(url, allow_redirects=False) as answer:
                response = _from_headers(request, answer)
                if response.state == State.FETCHED:
                    await self._read_body(answer, response)
                return response
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if isinstance(error.__cause__ or error, PrivateAddressError):
                return Response(request, State.SKIPPED, "private address")
            return outage(request, _describe(error))

    async def close(self) -> None:
        await self._session.close()

    async def _read_body(self, answer: aiohttp.ClientResponse, response: Response) -> None:
        pieces, size = [], 0
        while piece := await answer.content.readany():
            pieces.append(piece)
            if (size := size + len(piece)) > self._max_bytes:
                response.state, response.reason = State.SKIPPED, "larger than crawl.max_bytes"
                return
        response.body = b"".join(pieces)


def _from_headers(request: Request, answer: aiohttp.ClientResponse) -> Response:
    status, headers = answer.status, answer.headers
    response = Response(request, State.FETCHED, status=status, fetched_at=datetime.now(UTC))
    response.content_type = _printable(headers.get("Content-Type", ""))
    media_type = response.content_type.partition(";")[0].strip().lower()
    if status in REDIRECTS and (target := _location(request.url, headers.get("Location"))):
        response.state, response.location = State.REDIRECTED, target
    elif status not in (200, 203):
        response.state, response.reason = State.FAILED, f"HTTP {status}"
        response.is_outage = status >= 500 or status in (408, 429)
        response.retry_after = _seconds_to_wait(headers.get("Retry-After", ""))
    elif headers.get("Content-Encoding", "identity").lower() not in ENCODINGS:
        response.state, response.reason = State.FAILED, "unknown Content-Encoding"
    elif request.kind in (Kind.PAGE, Kind.SEED) and media_type not in PAGE_TYPES:
        response.state, response.reason = State.SKIPPED, "not HTML or text"
    response.headers = as_text(answer.raw_headers)
    ours = [tag for tag in headers.getall("X-Robots-Tag", ()) if _binds_us(tag)]
    response.directives = _printable(",".join(ours))
    return response


def _location(url: str, written: str | None) -> str | None:
    if written is None:
        return None
    # Bytes outside ASCII are sent back as they came, whatever their encoding.
    raw = written.encode(errors="surrogateescape")
    return urls.resolve(url, quote(raw, safe=bytes(range(128))))


def _binds_us(tag: str) -> bool:
    addressee = FOR_AGENT.match(tag)
    return not addressee or addressee[1].lower() == AGENT


def _printable(header: str) -> str:
    return header.encode("ascii", "replace").decode()


def _seconds_to_wait(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - datetime.now(UTC).timestamp()
    return 0.0


def _describe(error: Exception) -> str:
    causes: dict[type[Exception], str] = {
        TimeoutError: "timed out",
        aiohttp.ClientConnectorDNSError: "host not found",
        aiohttp.ClientSSLError: "TLS failed",
        aiohttp.ClientConnectorError: "connection refused",
        aiohttp.ClientPayloadError: "body cut short",
        aiohttp.ClientResponseError: "malformed response",
        ValueError: "malformed URL",
    }
    return next(
        (text for kind, text in causes.items() if isinstance(error, kind)), "connection lost"
    )
