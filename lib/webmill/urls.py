"""One spelling for each address, so that a page is fetched and stored once."""

import re
from functools import lru_cache
from string import ascii_letters, digits

from ada_url import URL, join_url

from webmill.errors import UsageError

WEB_SCHEMES = ("http://", "https://")
UNRESERVED = frozenset(ascii_letters + digits + "-._~")
# Just after a stray %, undoing an escape could make a new one.
ESCAPE = re.compile(r"(?<!%)(?<!%[0-9a-fA-F])%([0-9a-fA-F]{2})")
USER = re.compile(r"^([^/]*/+)[^/?#]*@")


def is_web(address: str) -> bool:
    return address[:8].lower().startswith(WEB_SCHEMES)


@lru_cache(maxsize=1 << 17)
def resolve(base: str, reference: str) -> str | None:
    """Resolve a reference as a browser does, and normalise it by RFC 3986 6.2.

    The fragment and any credentials are dropped. Return None for what is no address of a page.
    """
    try:
        url = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    # A page on the web cannot link to a file.
    if not url.startswith(WEB_SCHEMES) and not (url.startswith("file:") and base[:5] == "file:"):
        return None
    if "@" in url and not url.startswith("file:"):
        parsed = URL(url)
        parsed.username = parsed.password = ""
        url = parsed.href
    return ESCAPE.sub(_normal_escape, url) if "%" in url else url


def normalise(url: str) -> str | None:
    return resolve(url, url)


def seed_url(written: str) -> str:
    """Normalise an address that a user gave."""
    if not is_web(written) or not (url := normalise(written)):
        shown = USER.sub(r"\1", written)
        raise UsageError(f"{shown!r} is not an http or https URL")
    if USER.match(written):
        raise UsageError(
            f"{url} was given with a user name or password, which would be stored: "
            "use crawl.credentials"
        )
    return url


def origin_of(url: str) -> str:
    """The scheme, host and port of a normalised URL."""
    return url[: url.index("/", url.index("//") + 2)]


def _normal_escape(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16))
    return character if character in UNRESERVED else match[0].upper()
