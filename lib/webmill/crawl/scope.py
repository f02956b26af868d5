"""Which of the URLs that a crawl meets it may fetch."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from webmill.crawl.buckets import domain_of
from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import BEYOND_SCOPE, LINKED, Kind

MAX_URL_LENGTH = 4096
MAX_REDIRECTS = 10
OUT_OF_SCOPE = "out of scope"
NOT_TEXT = {"png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "ico", "bmp", "tif", "tiff", "css"}
NOT_TEXT |= {"woff", "woff2", "ttf", "eot", "mp3", "mp4", "m4a", "ogg", "wav", "webm", "avi", "mov"}
NOT_TEXT |= {"mkv", "zip", "gz", "tgz", "bz2", "xz", "zst", "7z", "rar", "tar", "jar", "whl", "deb"}
NOT_TEXT |= {"rpm", "iso", "exe", "dmg", "msi"}


def site_of(host: str, settings: CrawlSettings) -> str:
    """What a link must share with a seed."""
    return domain_of(host) if settings.scope == "domain" else host


def action_pattern(settings: CrawlSettings) -> re.Pattern[str] | None:
    return re.compile(settings.actions) if settings.credentials and settings.actions else None


class Scope:
    def __init__(self, seeds: Iterable[str], settings: CrawlSettings) -> None:
        self._settings, self._actions = settings, action_pattern(settings)
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        self._folders: defaultdict[str, set[str]] = defaultdict(set)
        places = set(map(_host_and_path, seeds))
        for host, path in places:
            if (host, f"{path}/") not in places:  # or /manual turned out to be a folder
                folder = path[: path.rfind("/") + 1] if settings.scope == "folder" else "/"
                self._folders[site_of(host, settings)].add(folder)

    def objection(self, request: Request) -> str | None:
        """Why a request must not be made, if there is a reason."""
        url, settings = request.url, self._settings
        host, path = _host_and_path(url)
        if request.hops > MAX_REDIRECTS:
            return "too many redirects"
        if len(url) > MAX_URL_LENGTH:
            return "URL too long"
        is_named = request.kind in (Kind.SEED, Kind.EXAMPLE)
        if is_named and not request.hops:
            return None
        if not is_named and not self._covers(host, path, request.kind):
            return OUT_OF_SCOPE
        if self._actions and (
            request.kind == Kind.ACTION or self._actions.search(url.partition(host)[2])
        ):
            return "matches crawl.actions"
        for pattern in self._exclude:
            if pattern.search(url):
                return f"matches {pattern.pattern} of crawl.exclude"
        if request.kind not in LINKED:
            return None
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return "does not match crawl.include"
        if path.rpartition(".")[2].lower() in NOT_TEXT or path == "/robots.txt":
            return "unsupported content type"
        if _repeats_above(path, settings.max_repeats):
            return "path repeats above crawl.max_repeats"
        return "deeper than crawl.max_depth" if request.depth > settings.max_depth else None

    def _covers(self, host: str, path: str, kind: str) -> bool:
        if self._settings.scope == "any" or (self._settings.directory and kind in BEYOND_SCOPE):
            return True
        if not (folders := self._folders.get(site_of(host, self._settings))):
            return False
        if kind == Kind.SITEMAP or "/" in folders or f"{path}/" in folders:
            return True
        return any(path[: slash.end()] in folders for slash in re.finditer("/", path))


def _host_and_path(url: str) -> tuple[str, str]:
    _, _, host, rest = url.split("/", 3)
    return host, "/" + rest.partition("?")[0]


def _repeats_above(path: str, limit: int) -> bool:
    names = path.split("/")
    return len(names) - len(set(names)) >= limit and max(Counter(names[1:]).values()) > limit
