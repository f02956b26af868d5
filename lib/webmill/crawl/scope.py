"""Which of the URLs that a crawl meets it may fetch."""

import re
from collections import defaultdict
from collections.abc import Iterable

from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind

MAX_URL_LENGTH = 4096
MAX_REDIRECTS = 10
TOO_DEEP = "deeper than crawl.max_depth"
NOT_TEXT = re.compile(
    r"""\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|m?js|woff2?|ttf|eot|mp[34]|m4a|ogg|wav
    |webm|avi|mov|mkv|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|jar|whl|deb|rpm|iso|exe|dmg|msi)$""",
    re.IGNORECASE | re.VERBOSE,
)


class Scope:
    def __init__(self, seeds: Iterable[str], settings: CrawlSettings) -> None:
        self._max_depth = settings.max_depth
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        self._folders: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        for seed in seeds:
            host, path = _host_and_path(seed)
            self._folders[host] += (
                "" if settings.scope == "host" else path[: path.rfind("/") + 1],
            )

    def objection(self, request: Request) -> str | None:
        """Why a request must not be made, if there is a reason."""
        url = request.url
        if request.hops > MAX_REDIRECTS:
            return "too many redirects"
        if len(url) > MAX_URL_LENGTH:
            return "URL too long"
        if request.kind == Kind.SEED:
            return None
        host, path = _host_and_path(url)
        if host not in self._folders:
            return "out of scope"
        if request.kind == Kind.SITEMAP:
            return None
        if not path.startswith(self._folders[host]):
            return "out of scope"
        if any(pattern.search(url) for pattern in self._exclude):
            return "matches crawl.exclude"
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return "does not match crawl.include"
        if NOT_TEXT.search(path):
            return "not HTML or text"
        return TOO_DEEP if self._max_depth is not None and request.depth > self._max_depth else None


def _host_and_path(url: str) -> tuple[str, str]:
    """A site is the same over HTTP and HTTPS."""
    host, _, path = url.partition("//")[2].partition("?")[0].partition("/")
    return host, path
