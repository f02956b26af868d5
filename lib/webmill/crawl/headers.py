"""Read what a response's headers say to a crawler."""

import re
from collections.abc import Iterable, Set
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from webmill import urls
from webmill.html.directives import refresh_reference

AGENT = "webmill"
ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")
SECRET = (b"set-cookie", b"set-cookie2", b"cookie", b"authorization", b"proxy-authorization")
SESSION = (b"authentication-info", b"x-auth-token", b"x-csrf-token", b"x-xsrf-token")
# These describe the body as it was sent, and it is stored unpacked.
PACKING = (b"content-encoding", b"content-length", b"transfer-encoding")
NOT_STORED = frozenset(SECRET + SESSION + PACKING)


def as_text(headers: Iterable[tuple[bytes, bytes]], left_out: Set[bytes] = NOT_STORED) -> str:
    """A "Name: value" line for each header."""
    lines = [b": ".join(header) for header in headers if header[0].lower() not in left_out]
    return b"\n".join(lines).decode(errors="replace")


def directives(robots_tags: Iterable[str]) -> str:
    """Those of the X-Robots-Tag values that address every crawler, or ours."""
    ours = []
    for tag in robots_tags:
        addressee = AGENT
        for directive in tag.lower().split(","):
            if named := ADDRESSEE.match(directive):
                addressee, directive = named[1], directive[named.end() :]
            if addressee == AGENT:
                ours.append(directive.strip())
    return printable(",".join(ours))


def with_refresh(directives: str, url: str, refresh: str) -> str:
    """Add a line for where a Refresh header leads, if that is another page."""
    target = location(url, reference) if (reference := refresh_reference(refresh)) else None
    return directives if target in (None, url) else f"{directives}\n{target}"


def location(url: str, written: str) -> str | None:
    """Where a Location header leads. Bytes outside ASCII go back as they came."""
    raw = written.encode(errors="surrogateescape")
    return urls.resolve(url, quote(raw, safe=bytes(range(128))))


def seconds_to_wait(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(retry_after)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return 0.0


def printable(header: str) -> str:
    return header.encode("ascii", "replace").decode()
