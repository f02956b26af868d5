"""Read a file on a web server as if it were on disk. A dropped transfer is taken up again."""

import io
import socket
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from ipaddress import ip_address
from typing import Any, cast
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from webmill import urls
from webmill.errors import WebmillError

TIMEOUT = 60
PAUSES = (0, 1, 4, 16)  # seconds before each further attempt
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
SKIP_BYTES = 1 << 20


class WebFile(io.RawIOBase):
    """Each stretch that is read without a seek is one request."""

    def __init__(self, url: str) -> None:
        self._url, self._position = url, 0
        self._answer: HTTPResponse | None = None
        self._edition: tuple[str | None, str | None] | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = web_status(self._url)[0] if whence == io.SEEK_END else self._position * whence
        if origin + offset != self._position:
            self._hang_up()
            self._position = origin + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        for pause in PAUSES:
            try:
                self._answer = self._answer or self._ask()
                count = self._answer.readinto(buffer)
                if count or not self._answer.length:
                    self._position += count
                    return count
            except (OSError, HTTPException):
                pass
            self._hang_up()
            time.sleep(pause)
        raise WebmillError(f"cannot read {self._url}: it breaks off at byte {self._position:,}")

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _ask(self) -> HTTPResponse:
        answer = _get(self._url, f"{self._position}-" if self._position else None)
        edition = answer.headers["ETag"], answer.headers["Last-Modified"]
        if edition != (self._edition or edition):
            raise WebmillError(f"{self._url} changed while it was read: run again")
        self._edition = edition
        unwanted = 0 if answer.status == 206 else self._position  # the server knows no ranges
        while unwanted:
            if not (count := len(answer.read(min(unwanted, SKIP_BYTES)))):
                raise ConnectionError
            unwanted -= count
        return answer

    def _hang_up(self) -> None:
        if self._answer:
            self._answer.close()
        self._answer = None


def web_status(url: str) -> tuple[int, int | None]:
    """The size (0 if the server does not say) and the time of change, in nanoseconds."""
    with _get(url, "0-0") as answer:
        written = answer.headers["Content-Range" if answer.status == 206 else "Content-Length"]
        size, date = (written or "").rpartition("/")[2], answer.headers["Last-Modified"]
    parsed = parsedate_tz(date) if date else None
    is_sane = parsed and 1970 <= parsed[0] < 2200
    return int(size) if size.isdecimal() else 0, (
        mktime_tz(parsed) * 10**9 if parsed and is_sane else None
    )


def _get(url: str, byte_range: str | None) -> HTTPResponse:
    headers = {"User-Agent": f"webmill/{version('webmill')}"}
    request = Request(
        url, headers=headers | ({"Range": f"bytes={byte_range}"} if byte_range else {})
    )
    for pause in (*PAUSES, None):
        try:
            opener = build_opener(_PublicRedirects, _ToCheckedAddresses)
            return cast(HTTPResponse, opener.open(request, timeout=TIMEOUT))
        except HTTPError as error:
            error.close()
            cause, may_pass = f"HTTP {error.code}", error.code in PASSING_STATUSES
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            cause = getattr(reason, "strerror", None) or str(reason)
            may_pass = isinstance(reason, TimeoutError | ConnectionResetError)
        if pause is None or not may_pass:
            break
        time.sleep(pause)
    raise WebmillError(f"cannot read {url}: {cause}")


class _PublicRedirects(HTTPRedirectHandler):
    """A redirect may go to the host that the user named, or to a public one."""

    def redirect_request(self, request: Request, *arguments: Any) -> Request | None:
        from webmill.crawl.guard import is_public  # which loads aiohttp

        target = arguments[-1]
        host, named = urlsplit(target).hostname, urlsplit(f"//{request.origin_req_host}").hostname
        found = [] if host == named else [one[4][0] for one in socket.getaddrinfo(host, None)]
        if not urls.is_web(target) or not all(is_public(ip_address(one)) for one in found):
            raise WebmillError(f"{request.full_url} redirects to a private address, on {host}")
        redirected: Any = super().redirect_request(request, *arguments)
        redirected.checked = {host: found} if found else {}
        return cast(Request, redirected)


class _ToCheckedAddresses(HTTPHandler, HTTPSHandler):
    """Connects to the very addresses that were checked, since a second answer could differ."""

    def do_open(self, http_class: Any, request: Request, **options: Any) -> HTTPResponse:  # type: ignore[override]
        checked = getattr(request, "checked", {})

        def connect(place: tuple[str, int], *rest: Any) -> socket.socket:
            *first, last = checked.get(place[0].lower(), place[:1])
            for address in first:
                with suppress(OSError):
                    return socket.create_connection((address, place[1]), *rest)
            return socket.create_connection((last, place[1]), *rest)

        def connection(*arguments: Any, **options: Any) -> Any:
            made = http_class(*arguments, **options)
            made._create_connection = connect
            return made

        return super().do_open(connection, request, **options)
