"""What a robots.txt allows, by RFC 9309."""

import re
from functools import lru_cache

from protego import Protego

from webmill.crawl.headers import AGENT

MAX_BYTES = 512 * 1024  # the RFC asks that at least 500 KiB be read
AGENT_LINE = re.compile(r"^[ \t]*+user[- ]?agent[ \t:]++(\*(?![\w-])|\*?[\w-]*).*", re.I | re.M)
DISALLOW_LINE = re.compile(r"^[ \t]*+(disallow[^#\n]*).*", re.I | re.M)


def robots_text(body: bytes) -> str:
    text = re.sub("\r\n?", "\n", body[:MAX_BYTES].decode("utf-8-sig", "replace"))
    # Half of a rule would mean something else.
    return text[: text.rfind("\n") + 1] if len(body) > MAX_BYTES else text


class Robots:
    def __init__(self, text: str, agent: str = AGENT) -> None:
        def rename(line: re.Match[str]) -> str:
            token = line[1].lstrip("*").lower()
            return "User-agent: " + ("*" if line[1] == "*" else AGENT if token == agent else "-")

        # Protego matches agents by prefix, so that "web" would bind us and "webmill/1.0" not.
        self._text = AGENT_LINE.sub(rename, text)
        self._rules = Protego.parse(self._text)
        self.delay = self._rules.crawl_delay(AGENT) or 0.0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return not self._text or bool(self._rules.can_fetch(url, AGENT))

    def rule_against(self, url: str) -> str | None:
        """The longest Disallow line that keeps us from a URL."""
        for rule in sorted(set(DISALLOW_LINE.findall(self._text)), key=lambda r: (-len(r), r)):
            if not Robots(f"User-agent: *\n{rule}").allows(url) and self._binds(rule, url):
                return str(rule.strip())
        return None

    def _binds(self, rule: str, url: str) -> bool:
        alone = DISALLOW_LINE.sub(lambda line: rule if line[1] == rule else "Disallow:", self._text)
        return not Robots(alone).allows(url)


@lru_cache(maxsize=4096)
def parse_robots(text: str) -> Robots:
    return Robots(text)
