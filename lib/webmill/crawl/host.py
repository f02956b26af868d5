"""What the crawl remembers of one host between rounds, and when it may ask it again."""

import time
from dataclasses import dataclass, field
from typing import Any

from webmill.crawl.messages import LOST, PRIVATE, Request, Response
from webmill.crawl.robots import Robots, parse_robots, robots_text
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State

# A host is left after ten new URLs in a row got no answer, or a hundred were told to go away.
SILENCE, REBUFF, MAX_TROUBLE = 10, 1, 100
REBUFFS = (429, 503)
MAX_ROBOTS_REDIRECTS = 5  # RFC 9309 2.3.1.2
FIRST_BACKOFF = 0.25  # seconds, where the delay is shorter
ROBOTS_LIFE = 24 * 3600  # RFC 9309 2.4


@dataclass
class Host:
    name: str
    robots: dict[str, str] = field(default_factory=dict)
    """The text of robots.txt for each scheme, once it has been asked for."""
    robots_asked: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For a scheme, the next request for it, since redirects and retries may outlast a round."""
    refusals: dict[str, str] = field(default_factory=dict)
    """For a scheme, why nothing more is asked over it in this run."""
    robots_expiry: float = 0.0
    delay: float = 0.0
    """Its Crawl-delay."""
    latency: float = 0.0
    """How long the next answer is expected to take."""
    is_late: bool = False
    """Its last request was cut off, or got no answer."""
    quickest: float | None = None
    """The shortest time that an answer took."""
    pace: float = 0.0
    """The seconds that each request is expected to add to a round."""
    last_request: float = 0.0
    next_request: float = 0.0
    pause_cause: str = ""
    trouble: int = 0
    """What the latest requests that failed in a row add up to."""
    pages: int = 0
    """Those that count for its budget: fetched, or kept from the last run."""

    def rules(self, scheme: str) -> Robots:
        return parse_robots(self.robots[scheme])

    def forget_old_rules(self) -> None:
        if time.time() > self.robots_expiry:
            self.robots, self.robots_expiry = {}, time.time() + ROBOTS_LIFE

    def robots_request(self, scheme: str) -> Request:
        first = {"url": f"{scheme}://{self.name}/robots.txt"}
        return Request(kind=Kind.ROBOTS, **self.robots_asked.get(scheme, first))

    def take_rules(self, scheme: str, response: Response, settings: CrawlSettings) -> bool:
        """Return whether that was the last word. A missing robots.txt allows everything, and one
        that cannot be had nothing."""
        url, hops, attempts = response.request.url, response.request.hops, response.request.attempts
        if response.location and hops < MAX_ROBOTS_REDIRECTS:
            self.robots_asked[scheme] = {"url": response.location, "hops": hops + 1, "attempts": 0}
            return False
        may_pass = response.is_outage and (response.status or response.reason == LOST)
        if may_pass and attempts < settings.retries and scheme not in self.refusals:
            self.robots_asked[scheme] = {"url": url, "hops": hops, "attempts": attempts + 1}
            return False
        self.robots_asked.pop(scheme, None)
        self.robots[scheme] = robots_text(response.body or b"")
        if response.reason == PRIVATE:
            self.refusals[scheme] = PRIVATE
        elif response.is_outage or response.state == State.SKIPPED:
            self.refusals[scheme] = f"robots.txt could not be read ({response.reason})"
        self.delay = max(self.rules(each).delay for each in self.robots)
        self._keep_delay(time.time(), settings)
        return True

    def begin_request(self, settings: CrawlSettings) -> None:
        self.last_request = time.time()
        self._keep_delay(self.last_request, settings)

    def end_request(self, response: Response, seconds: float, settings: CrawlSettings) -> None:
        self.latency = (
            seconds if self.quickest is None else min(seconds, (self.latency + seconds) / 2)
        )
        # The delay should hold as the server sees it, and a request may arrive late. So it counts
        # from the answer, less the time that even the quickest answer took, up to a tenth of it.
        head_start = 0.9 * min(self.quickest or 0.0, seconds, max(settings.delay, self.delay) / 9)
        self._keep_delay(time.time() - head_start, settings)
        if response.status:
            self.quickest = min(self.quickest or seconds, seconds)
        self.is_late = not response.status
        if not response.is_outage:
            self.trouble = 0
        elif not response.request.attempts:  # or the retries of a few bad pages would add up
            self.trouble += REBUFF * (response.status in REBUFFS) if response.status else SILENCE
        if self.trouble >= MAX_TROUBLE:
            self._leave(f"host stopped answering ({response.reason})")
        elif response.is_outage:
            first = max(settings.delay, self.delay, FIRST_BACKOFF)
            backoff = min(first * 2**response.request.attempts, settings.max_wait)
            self._pause(time.time(), backoff, "back-off after errors", settings)
            self._pause(time.time(), response.retry_after, "Retry-After", settings)

    def cut_off(self, seconds: float, settings: CrawlSettings) -> None:
        """The round closed on its request. It sits out the rounds that are too short for it."""
        self.latency, self.is_late = min(2 * seconds, settings.timeout), True

    def _keep_delay(self, since: float, settings: CrawlSettings) -> None:
        delay = max(settings.delay, self.delay)
        self.pace = max(delay, self.latency / settings.connections)
        if delay:
            cause = "Crawl-delay in robots.txt" if delay > settings.delay else "crawl.delay"
            self._pause(since, delay, cause, settings)

    def _pause(self, since: float, seconds: float, cause: str, settings: CrawlSettings) -> None:
        if seconds > max(settings.max_wait, settings.delay):
            self._leave(f"{cause} is above crawl.max_wait")
        elif since + seconds > self.next_request:
            self.next_request, self.pause_cause = since + seconds, cause

    def _leave(self, reason: str) -> None:
        self.refusals = dict.fromkeys(["http", "https"], reason) | self.refusals
