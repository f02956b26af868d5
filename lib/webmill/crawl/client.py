"""Make one HTTP request, within limits of size and time. A redirect is reported, not followed."""

import asyncio
from collections.abc import Mapping, Set
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from webmill import urls
from webmill.crawl import access, headers, robots, sitemaps
from webmill.crawl.guard import Guard, PrivateAddressError
from webmill.crawl.messages import PRIVATE, Request, Response, outage
from webmill.crawl.packing import TooLargeError, UnpackError, unpack
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import LINKED, Kind, State
from webmill.html.media import READABLE_TYPES, media_type

REDIRECTS = (301, 302, 303, 307, 308)
MAX_HEADER_BYTES = 1 << 16
MAX_HEADERS = 256
CAUSES: dict[type[Exception], str] = {
    TimeoutError: "timed out",
    aiohttp.ClientProxyConnectionError: "proxy not reached",
    aiohttp.ClientHttpProxyError: "proxy refused",
    aiohttp.ClientConnectorDNSError: "host not found",
    aiohttp.ClientConnectorCertificateError: "certificate not trusted",
    aiohttp.ClientSSLError: "TLS failed",
    aiohttp.ClientConnectorError: "connection refused",
    aiohttp.ClientPayloadError: "body cut short",
    aiohttp.ClientResponseError: "malformed response",
    ValueError: "malformed URL",
    Exception: "connection lost",
}


class Client:
    def __init__(
        self, settings: CrawlSettings, named: Set[str], resolver: AbstractResolver | None = None
    ) -> None:
        self._settings = settings
        self._guard = Guard(named, settings.private_networks, resolver)
        self._secrets, self._proxies = access.secret_headers(settings), access.Proxies()
        names = {name.lower().encode() for given in self._secrets.values() for name in given}
        self._not_stored = headers.NOT_STORED | names
        self._routes: dict[str, URL | None] = {}
        tls = access.tls_context(settings.ca_file) if settings.ca_file else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self._guard, ssl=tls),
            headers={"User-Agent": _agent(settings.contact), "Accept-Encoding": "gzip, deflate"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,  # aiohttp takes a stream that was cut short for a whole one
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
            read_bufsize=1 << 20,
        )
        self._session._retry_connection = False  # it would repeat a request without our delay

    async def get(self, request: Request, conditions: Mapping[str, str] | None = None) -> Response:
        origin = urls.origin_of(request.url)
        try:
            async with asyncio.timeout(self._settings.timeout):
                url = URL(request.url, encoded=True)
                if origin not in self._routes:
                    self._routes[origin] = await self._route(origin, url)
                async with self._session.get(
                    url,
                    allow_redirects=False,
                    headers={**self._secrets.get(origin, {}), **(conditions or {})},
                    proxy=self._routes[origin],
                ) as answer:
                    response = self._from_headers(request, answer)
                    if response.state == State.FETCHED:
                        await self._read_body(answer, response)
                    return response
        except (
            aiohttp.ClientError,
            aiohttp.http.HttpProcessingError,
            OSError,
            ValueError,
        ) as error:
            if PrivateAddressError in (type(error), type(error.__cause__)):
                return outage(request, PRIVATE)
            return outage(request, next(CAUSES[kind] for kind in CAUSES if isinstance(error, kind)))

    async def close(self) -> None:
        await self._session.close()

    async def _route(self, origin: str, url: URL) -> URL | None:
        """The proxy for an origin, if any, once the guard has let the origin pass."""
        proxy = URL(written) if (written := self._proxies.for_origin(origin)) else None
        if proxy:
            self._guard.proxies.add(proxy.raw_host or "")
        await self._guard.vet(url.raw_host or "", by_proxy=proxy is not None)
        return proxy

    def _from_headers(self, request: Request, answer: aiohttp.ClientResponse) -> Response:
        status, given = answer.status, answer.headers
        response = Response(request, State.FETCHED, status=status, fetched_at=datetime.now(UTC))
        response.content_type = headers.printable(given.get("Content-Type", ""))
        response.directives = headers.directives(given.getall("X-Robots-Tag", ()))
        response.headers = headers.as_text(answer.raw_headers, self._not_stored)
        if status in REDIRECTS and "Location" in given:
            response.location = headers.location(request.url, given["Location"])
        if response.location:
            response.state = State.REDIRECTED
        elif status not in (200, 203):
            response.state, response.reason = State.FAILED, f"HTTP {status}"
            response.is_outage = status >= 500 or status in (407, 408, 429)
            response.retry_after = headers.seconds_to_wait(given.get("Retry-After", ""))
        elif request.kind in (*LINKED, Kind.SEED):
            declared = media_type(response.content_type)
            if request.kind == Kind.SEED and sitemaps.MEDIA_TYPES.fullmatch(declared):
                response.request = request._replace(kind=Kind.SITEMAP)
            elif declared not in READABLE_TYPES:
                response.state, response.reason = State.SKIPPED, "unsupported content type"
        return response

    async def _read_body(self, answer: aiohttp.ClientResponse, response: Response) -> None:
        kind, limit, too_large = response.request.kind, self._settings.max_bytes, None
        if kind in (Kind.SITEMAP, Kind.ROBOTS):
            limit, too_large = sitemaps.MAX_BYTES, f"{kind} too large"
        encoding = ",".join(answer.headers.getall("Content-Encoding", ()))
        enough = robots.MAX_BYTES if kind == Kind.ROBOTS and not encoding else limit
        pieces, size = [], 0
        try:
            while size <= enough and (piece := await answer.content.readany()):
                pieces.append(piece)
                size += len(piece)
            if size > limit:
                raise TooLargeError
            response.body = unpack(b"".join(pieces), encoding, limit)
        except TooLargeError:
            response.state = State.SKIPPED
            response.reason = too_large or "larger than crawl.max_bytes"
        except UnpackError as error:
            response.state, response.reason, response.is_outage = State.FAILED, str(error), True


@cache
def _agent(contact: str) -> str:
    return f"{headers.AGENT}/{version('webmill')}" + (f" (+{contact})" if contact else "")
