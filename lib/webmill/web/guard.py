"""What every request must pass: the Host header, the token, and the limit on uploads."""

import re
from hmac import compare_digest
from urllib.parse import quote, urlencode, urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from webmill.web.errors import refusal
from webmill.web.limits import MAX_UPLOAD_BYTES
from webmill.web.live import Live
from webmill.web.options import Options
from webmill.web.rendering import path_of

LOOPBACK = ("localhost", "127.0.0.1", "::1")
HOST = re.compile(r"(?:([a-z0-9._-]+)|\[([0-9a-f:.]+)\])(?::(\d{1,5}))?")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"vary", b"Origin"),  # or a script kept from our own page would fail the box on another
]
KEPT, ASKED_AGAIN = b"max-age=600", b"private, no-cache"
NEEDS_TOKEN = "this needs the token: open the link that webmill serve printed when it started"
WRONG_HOST = "This server does not answer to that host name. Start it with --url or --allow-host.\n"
CHALLENGE = {"WWW-Authenticate": "Bearer"}


async def require_token(request: Request) -> None:
    if not request.state.has_token:
        raise HTTPException(401, NEEDS_TOKEN, CHALLENGE)


class Guard:
    """It also gives each request one collection, as `request.state.collection`."""

    def __init__(self, app: ASGIApp, live: Live, options: Options) -> None:
        self._app, self._live, self._options = app, live, options
        named = [*options.allow_hosts, urlsplit(options.base_url or "").hostname or "localhost"]
        self._hosts = {*LOOPBACK, *map(_name_of, named)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if scope["method"] == "HEAD":  # FastAPI knows none, and the server leaves out the body
            scope = {**scope, "method": "GET"}
        request = Request(scope)
        request.state.root_path = scope.get("root_path", "")  # routing to /static changes it
        request.state.collection = self._live.collection
        send = _with_headers(send, KEPT if _is_static(request) else ASKED_AGAIN)
        if early := self._admit(request):
            await early(scope, receive, send)
            return
        is_withheld = False

        async def send_if_allowed(message: Message) -> None:
            # After a gc, the collection may have moved on to a private snapshot to answer.
            nonlocal is_withheld
            if message["type"] == "http.response.start" and self._is_closed_to(request):
                is_withheld = True
                await refusal(request, 401, NEEDS_TOKEN, CHALLENGE)(scope, receive, send)
            elif not is_withheld:
                await send(message)

        await self._app(scope, _limited(receive), send_if_allowed)

    def _admit(self, request: Request) -> Response | None:
        """None lets the request through."""
        host = HOST.fullmatch(request.headers.get("host", "").lower())
        if not host or (host[1] or host[2]) not in self._hosts:
            return PlainTextResponse(WRONG_HOST, 400)
        cookie = f"webmill{host[3] or ''}"  # a host's cookies go to all its ports
        in_link = self._is_token(request.query_params.get("token", ""))
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        request.state.has_token = (
            in_link
            or (scheme.lower() == "bearer" and self._is_token(bearer))
            or self._is_token(request.cookies.get(cookie, ""))
        )
        if in_link and request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return self._remember_token(request, cookie)
        if self._is_closed_to(request):
            return refusal(request, 401, NEEDS_TOKEN, CHALLENGE)
        return None

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode(errors="replace"), self._options.token.encode())

    def _is_closed_to(self, request: Request) -> bool:
        is_open = request.state.has_token or self._options.public
        return request.state.collection.is_private and not (is_open or _is_static(request))

    def _remember_token(self, request: Request, cookie: str) -> Response:
        """Move it from a browser's address, which people copy, into a cookie."""
        rest = urlencode(
            [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        )
        name = quote(request.scope["path"].rpartition("/")[2])
        response = RedirectResponse(f"./{name}{rest and '?'}{rest}", 303)
        is_secure = request.scope["scheme"] == "https"
        # Without a path, it holds for the folder that a proxy serves us under.
        response.set_cookie(cookie, self._options.token, path=None, secure=is_secure, httponly=True)
        return response


def _is_static(request: Request) -> bool:
    """A style or a script, which tells nothing of the store."""
    return path_of(request).startswith("/static/")


def _name_of(given: str) -> str:
    host = HOST.fullmatch(given.lower())
    return host[1] or host[2] if host else given.lower()


def _with_headers(send: Send, caching: bytes) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], *HEADERS, (b"cache-control", caching)]
        await send(message)

    return sending


def _limited(receive: Receive) -> Receive:
    received = 0

    async def receiving() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > MAX_UPLOAD_BYTES:
            raise HTTPException(413, f"an upload may have up to {MAX_UPLOAD_BYTES:,} bytes")
        return message

    return receiving
