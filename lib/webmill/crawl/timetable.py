"""How long a round lasts, so that neither a slow host nor an idle one holds up the others."""

from collections.abc import Sequence

from webmill.crawl.host import Host
from webmill.crawl.settings import CrawlSettings

SHORTEST_ROUND = 1.0
GRACE = 0.5
"""How long a round waits for stragglers. It passes while the other hosts rest anyway."""
IDLE_SHARE = 0.05
"""A round closes when this share of its hosts has run out of URLs: their links await reading."""
PATIENCE = 30
"""A slow host stretches a round to its latency, once it has sat out this many times as long."""


def closing_time(work: Sequence[tuple[Host, int]], now: float, settings: CrawlSettings) -> float:
    """When a round starts its last request, given how many each host has to make."""
    work = [(host, count) for host, count in work if len(host.refusals) < 2]
    if not work:
        return now
    starts = [max(host.next_request, now) for host, _ in work]
    ends = []
    for start, (host, count) in zip(starts, work, strict=True):
        pauses = count - bool(host.robots)  # robots.txt is one request more
        ends.append(start + pauses * max(host.pace, settings.delay) + host.latency)
    idle = sorted(ends)[int(IDLE_SHARE * len(ends))] + GRACE if len(work) > 1 else float("inf")
    planned = min(max(idle, now + SHORTEST_ROUND), now + settings.round_seconds)

    answers = [start + host.latency for start, (host, _) in zip(starts, work, strict=True)]
    overdue = [
        now + host.latency
        for host, _ in work
        if host.next_request <= now and now - host.last_request > PATIENCE * host.latency
    ]
    if all(host.is_late for host, _ in work):  # they can as well all be waited for at once
        return max(planned, min(starts) + max(host.latency for host, _ in work) + GRACE)
    return max(planned, min(answers) + 0.1, *overdue)
