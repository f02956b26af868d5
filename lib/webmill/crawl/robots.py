"""What a robots.txt allows."""

from functools import lru_cache

from protego import Protego

AGENT = "webmill"
MAX_BYTES = 512 * 1024  # RFC 9309 asks that at least 500 KiB be read


def robots_text(body: bytes) -> str:
    return body[:MAX_BYTES].decode("utf-8-sig", "replace")


class Robots:
    def __init__(self, text: str) -> None:
        self._rules = Protego.parse(text)
        self._has_rules = "disallow" in text.lower()
        self.delay = self._rules.crawl_delay(AGENT) or 0.0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return not self._has_rules or bool(self._rules.can_fetch(url, AGENT))


@lru_cache(maxsize=4096)
def parse_robots(text: str) -> Robots:
    return Robots(text)
