"""Fetch one round of one bucket: all of its hosts at once, each at its own pace."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace

import uvloop

from webmill.crawl.buckets import domain_of, host_of
from webmill.crawl.client import Client
from webmill.crawl.host import Host
from webmill.crawl.messages import FORBIDDEN, TIMED_OUT, Request, Response, outage
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.crawl.timetable import GRACE, closing_time

MAX_OPEN_REQUESTS = 500  # well below the usual limit of 1,024 open files
SERVERS = "the servers' answers"

Keep = Callable[[Response], Awaitable[None]]


class RoundClosedError(Exception):
    pass


@dataclass
class Domain:
    last_request: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Fetcher:
    def __init__(
        self,
        requests: Iterable[Request],
        hosts: dict[str, Host],
        settings: CrawlSettings,
        conditions: Mapping[str, Mapping[str, str] | None] | None = None,
    ) -> None:
        """`conditions` are further headers, for URLs that are wanted only if they have changed.
        A URL that has None is only checked against robots.txt, whose sitemaps it may lead to."""
        self._hosts, self._settings, self._conditions = hosts, settings, conditions or {}
        self._queues: defaultdict[str, deque[Request]] = defaultdict(deque)
        for request in requests:
            self._queues[host_of(request.url)].append(request)
        work = [(hosts.setdefault(name, Host(name)), len(q)) for name, q in self._queues.items()]
        self._closing = closing_time(work, time.time(), settings)
        self.ends_by = self._closing + GRACE + settings.timeout
        self.waits: defaultdict[str, float] = defaultdict(float)
        """The seconds that connections waited, by cause."""

    @property
    def left_over(self) -> list[Request]:
        return [request for queue in self._queues.values() for request in queue]

    def fetch(self, named: Set[str], keep: Keep, last_request: float = 0.0) -> None:
        """Fetch until the round closes. `named` hosts may be private."""
        self._keep, self._answered = keep, asyncio.Event()
        self._domains: defaultdict[str, Domain] = defaultdict(lambda: Domain(last_request))
        uvloop.run(self._visit_all(named))

    async def _visit_all(self, named: Set[str]) -> None:
        self._client = Client(self._settings, named)
        self._slots = asyncio.Semaphore(MAX_OPEN_REQUESTS)
        self._open: dict[asyncio.Task[object], float] = {}
        """When each request that is under way began."""
        referees = [*map(asyncio.create_task, (self._time_out(), self._cut_off_stragglers()))]
        try:
            await asyncio.gather(*(self._visit(self._hosts[name]) for name in self._queues))
        finally:
            for referee in referees:
                referee.cancel()
            await self._client.close()

    async def _time_out(self) -> None:
        """A timer for each request would cost a fifth of its work."""
        while True:
            await asyncio.sleep(min(self._settings.timeout / 10, GRACE))
            for task, started in self._open.items():
                if time.monotonic() - started >= self._settings.timeout:
                    task.cancel()

    async def _cut_off_stragglers(self) -> None:
        """Only where another host gains by it: a lone host always gets its whole timeout."""
        await self._answered.wait()
        await asyncio.sleep(max(self._closing - time.time(), 0) + GRACE)
        for task in self._open if len(self._queues) > 1 else ():
            task.cancel()

    async def _visit(self, host: Host) -> None:
        host.forget_old_rules()
        queue, reading_rules = self._queues[host.name], asyncio.Lock()
        connections = range(min(self._settings.connections, len(queue)))
        await asyncio.gather(*(self._drain(host, queue, reading_rules) for _ in connections))
        self._client.hang_up(host.name)

    async def _drain(self, host: Host, queue: deque[Request], reading_rules: asyncio.Lock) -> None:
        while queue:
            request = queue.popleft()
            scheme = request.url.partition(":")[0]
            try:
                async with reading_rules:
                    while scheme not in host.robots and scheme not in host.refusals:
                        await self._read_rules(host, scheme)
                if not (response := self._without_asking(host, scheme, request)):
                    response = await self._get(host, request)
                    if response.is_outage and request.attempts < self._settings.retries:
                        queue.append(request._replace(attempts=request.attempts + 1))
                        continue
            except RoundClosedError:
                queue.appendleft(request)
                return
            await self._keep(response)

    def _without_asking(self, host: Host, scheme: str, request: Request) -> Response | None:
        refusal = host.refusals.get(scheme)
        if not refusal and not host.rules(scheme).allows(request.url.partition("#")[0]):
            return Response(request, State.SKIPPED, FORBIDDEN)
        if self._conditions.get(request.url, {}) is None:
            return Response(request, State.QUEUED)
        return outage(request, refusal) if refusal else None

    async def _read_rules(self, host: Host, scheme: str) -> None:
        response = await self._get(host, host.robots_request(scheme))
        if host.take_rules(scheme, response, self._settings):
            await self._keep(replace(response, request=host.robots_request(scheme), location=None))

    async def _get(self, host: Host, request: Request) -> Response:
        conditions = None if request.kind == Kind.ROBOTS else self._conditions.get(request.url)
        await self._take_turn(host)
        task = asyncio.current_task()
        assert task is not None
        started = self._open[task] = time.monotonic()
        try:
            response = await self._client.get(request, conditions)
        except asyncio.CancelledError:
            task.uncancel()
            if (seconds := time.monotonic() - started) < self._settings.timeout:
                host.cut_off(seconds, self._settings)
                raise RoundClosedError from None
            response = outage(request, TIMED_OUT)
        finally:
            del self._open[task]
            self._slots.release()
            self.waits[SERVERS] += (seconds := time.monotonic() - started)
        host.end_request(response, seconds, self._settings)
        if response.status:
            self._answered.set()
        return response

    async def _take_turn(self, host: Host) -> None:
        """Wait until the host, its domain and this process all allow one more request."""
        gap = self._settings.delay / self._settings.domain_rate
        domain = self._domains[domain_of(host.name) if gap else host.name]
        while True:
            await self._wait_until(host.next_request, host.pause_cause, host)
            async with domain.turn:
                await self._wait_until(domain.last_request + gap, "crawl.domain_rate", host)
                await self._slots.acquire()
                if host.next_request <= (now := time.time()) <= self._closing:
                    domain.last_request = now
                    host.begin_request(self._settings)
                    return
                self._slots.release()  # another connection took this turn

    async def _wait_until(self, moment: float, cause: str, host: Host) -> None:
        now, overrun = time.time(), max(host.latency - GRACE, 0) if len(self._queues) > 1 else 0
        if max(moment, now) + overrun > self._closing or len(host.refusals) == 2:
            raise RoundClosedError
        if moment > now:
            self.waits[cause] += moment - now
            await asyncio.sleep(moment - now + 0.001)  # the loop's clock counts milliseconds
