"""Make one HTTP request, within a limit of size. A redirect is reported, not followed."""

from collections.abc import Mapping, Set
from functools import cache
from importlib.metadata import version

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError, RawResponseMessage
from yarl import URL

from webmill import urls
from webmill.crawl import access, headers, robots, sitemaps
from webmill.crawl.guard import Guard, PrivateAddressError
from webmill.crawl.messages import (
    LOST,
    NOT_MODIFIED,
    PRIVATE,
    TIMED_OUT,
    Request,
    Response,
    milliseconds,
    outage,
    posting,
)
from webmill.crawl.packing import TooLargeError, UnpackError, unpack
from webmill.crawl.route import Route
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import PARSED, Kind, State
from webmill.html.media import READABLE_TYPES, media_type

REDIRECTS, KEEPS_METHOD = (301, 302, 303, 307, 308), (307, 308)
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
CAUSES: dict[type[Exception], str] = {
    TimeoutError: TIMED_OUT,
    aiohttp.ClientProxyConnectionError: "proxy not reached",
    aiohttp.ClientHttpProxyError: "proxy refused",
    aiohttp.ClientConnectorDNSError: "host not found",
    aiohttp.ClientConnectorCertificateError: "certificate not trusted",
    aiohttp.ClientSSLError: "TLS failed",
    aiohttp.ClientConnectorError: "connection refused",
    aiohttp.ClientPayloadError: "body cut short",
    aiohttp.ClientResponseError: "malformed response",
    HttpProcessingError: "malformed response",
    ValueError: "malformed URL",
    Exception: LOST,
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
        self._routes: dict[str, Route] = {}
        self._idle: set[Connection] = set()
        tls = access.tls_context(settings.ca_file) if settings.ca_file else True
        self._connector = aiohttp.TCPConnector(limit=0, resolver=self._guard, ssl=tls)

    async def get(self, request: Request, conditions: Mapping[str, str] | None = None) -> Response:
        origin = urls.origin_of(request.url)
        try:
            if origin not in self._routes:
                self._routes.setdefault(origin, await self._route(origin))
            return await self._exchange(self._routes[origin], request, conditions or {})
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            if PrivateAddressError in (type(error), type(error.__cause__)):
                return outage(request, PRIVATE)
            return outage(request, next(CAUSES[kind] for kind in CAUSES if isinstance(error, kind)))

    def hang_up(self, host: str) -> None:
        """Make room for the connections of other hosts."""
        for route in filter(None, (self._routes.get(start + host) for start in urls.WEB_SCHEMES)):
            route.hang_up()

    async def close(self) -> None:
        for route in self._routes.values():
            route.hang_up()
        await self._connector.close()

    async def _route(self, origin: str) -> Route:
        """The way to an origin, once the guard has let it pass."""
        proxy = URL(written) if (written := self._proxies.for_origin(origin)) else None
        if proxy:
            self._guard.proxies.add(proxy.raw_host or "")
        await self._guard.vet(URL(origin, encoded=True).raw_host or "", by_proxy=proxy is not None)
        ours = {"User-Agent": _agent(self._settings.contact), "Accept-Encoding": "gzip, deflate"}
        return Route(
            self._connector, origin, ours | self._secrets.get(origin, {}), proxy, self._idle
        )

    async def _exchange(
        self, route: Route, request: Request, conditions: Mapping[str, str]
    ) -> Response:
        url, is_post, form = request.url.partition("#")  # as `posting` joins them
        further, body = (FORM, form.encode()) if is_post else (conditions, None)
        connection = await route.connect()
        try:
            head, content = await route.ask(connection, url, further, body)
            response = self._from_head(request, head)
            if response.state == State.FETCHED:
                await self._read_body(head, content, response)
        except BaseException:
            connection.close()
            raise
        route.release(connection)
        if is_post and response.location and head.code in KEEPS_METHOD:
            response.location = posting(response.location, form)
        return response

    def _from_head(self, request: Request, head: RawResponseMessage) -> Response:
        status, given = head.code, head.headers
        response = Response(request, State.FETCHED, status=status, fetched_at=milliseconds())
        response.content_type = headers.printable(given.get("Content-Type", ""))
        response.directives = headers.directives(given.getall("X-Robots-Tag", ()))
        if refresh := given.get("Refresh"):
            response.directives = headers.with_refresh(response.directives, request.url, refresh)
        if status != NOT_MODIFIED:
            response.headers = headers.as_text(head.raw_headers, self._not_stored)
        if status in REDIRECTS and "Location" in given:
            response.location = headers.location(request.url, given["Location"])
        if response.location:
            response.state = State.REDIRECTED
        elif status not in (200, 203):
            response.state, response.reason = State.FAILED, f"HTTP {status}"
            response.is_outage = status >= 500 or status in (407, 408, 429)
            if "Retry-After" in given:
                response.retry_after = headers.seconds_to_wait(given["Retry-After"])
        elif request.kind in PARSED:
            declared = media_type(response.content_type)
            if request.kind == Kind.SEED and sitemaps.MEDIA_TYPES.fullmatch(declared):
                response.request = request._replace(kind=Kind.SITEMAP)
            elif declared not in READABLE_TYPES:
                response.state, response.reason = State.SKIPPED, "unsupported content type"
        return response

    async def _read_body(
        self, head: RawResponseMessage, content: aiohttp.StreamReader, response: Response
    ) -> None:
        kind, limit, too_large = response.request.kind, self._settings.max_bytes, None
        if kind in (Kind.SITEMAP, Kind.ROBOTS):
            limit, too_large = sitemaps.MAX_BYTES, f"{kind} too large"
        encoding = ",".join(head.headers.getall("Content-Encoding", ()))
        enough = robots.MAX_BYTES if kind == Kind.ROBOTS and not encoding else limit
        pieces, size = [], 0
        try:
            while size <= enough and (piece := await content.readany()):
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
