"""What the crawl remembers of one host between rounds, and when it may ask it again."""

import time
from dataclasses import dataclass

from webmill.crawl.messages import Response
from webmill.crawl.robots import Robots, parse_robots
from webmill.crawl.settings import CrawlSettings

SILENCES_BEFORE_LEAVING = 10
FIRST_BACKOFF = 0.25  # seconds, where the delay is shorter


@dataclass
class Host:
    origin: str
    robots: str | None = None
    """The text of its robots.txt; None until that has been asked for."""
    refusal: str | None = None
    """Why nothing more is asked of it in this run."""
    next_request: float = 0.0
    failures: int = 0
    """Requests in a row that got no answer."""

    @property
    def rules(self) -> Robots:
        return parse_robots(self.robots or "")

    def delay(self, settings: CrawlSettings) -> float:
        return max(settings.delay, self.rules.delay)

    def pause(self, seconds: float, settings: CrawlSettings) -> None:
        if seconds > max(settings.max_wait, settings.delay):
            self.refusal = "host asks for a pause above crawl.max_wait"
        else:
            self.next_request = max(self.next_request, time.time() + seconds)

    def learn_from(self, response: Response, settings: CrawlSettings) -> None:
        self.failures = self.failures + 1 if response.is_outage and not response.status else 0
        if self.failures >= SILENCES_BEFORE_LEAVING:
            self.refusal = f"host stopped answering ({response.reason})"
        elif response.is_outage:
            backoff = max(self.delay(settings), FIRST_BACKOFF) * 2**response.request.attempts
            self.pause(max(response.retry_after, min(backoff, settings.max_wait)), settings)
