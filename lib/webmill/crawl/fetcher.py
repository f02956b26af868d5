"""Fetch one round of one bucket: all of its hosts at once, each at its own pace."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Set
from dataclasses import replace

import uvloop

from webmill import urls
from webmill.crawl.client import Client
from webmill.crawl.host import Host
from webmill.crawl.messages import Request, Response, outage
from webmill.crawl.robots import robots_text
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.section import MB

MAX_OPEN_REQUESTS = 500  # well below the usual limit of 1,024 open files
MAX_ROBOTS_REDIRECTS = 5  # RFC 9309 2.3.1.2
BATCH_BYTES = 4 * MB  # one task's worth of parsing


class Fetcher:
    """Hands responses to `store` in batches, from another thread, while fetching goes on."""

    def __init__(
        self,
        settings: CrawlSettings,
        hosts: dict[str, Host],
        named_hosts: Set[str],
        store: Callable[[list[Response]], None],
    ) -> None:
        self._settings, self._hosts = settings, hosts
        self._named_hosts, self._store = named_hosts, store
        self._batch: list[Response] = []
        self._batch_bytes = 0
        self._deadline = time.time() + settings.round_seconds

    def fetch(self, requests: Iterable[Request]) -> list[Request]:
        """Fetch what the deadline allows, and return what is left for another round."""
        queues: defaultdict[str, deque[Request]] = defaultdict(deque)
        for request in requests:
            queues[urls.origin_of(request.url)].append(request)
        hosts = [self._hosts.setdefault(origin, Host(origin)) for origin in queues]
        if hosts:  # rather than spin through empty rounds, wait for the first host that is ready
            self._deadline = max(self._deadline, min(host.next_request for host in hosts) + 0.1)
        uvloop.run(self._visit_all(hosts, queues))
        return [request for queue in queues.values() for request in queue]

    async def _visit_all(self, hosts: list[Host], queues: dict[str, deque[Request]]) -> None:
        self._client = Client(self._settings, self._named_hosts)
        self._slots, self._storing = asyncio.Semaphore(MAX_OPEN_REQUESTS), asyncio.Lock()
        try:
            await asyncio.gather(*(self._visit(host, queues[host.origin]) for host in hosts))
            self._store(self._batch)
        finally:
            await self._client.close()

    async def _visit(self, host: Host, queue: deque[Request]) -> None:
        if host.robots is None:
            await self._read_robots(host)
        connections = range(min(self._settings.connections, len(queue)))
        await asyncio.gather(*(self._drain(host, queue) for _ in connections))

    async def _drain(self, host: Host, queue: deque[Request]) -> None:
        while queue:
            if host.refusal:
                await self._keep(outage(queue.popleft(), host.refusal))
            elif not host.rules.allows(queue[0].url):
                await self._keep(Response(queue.popleft(), State.SKIPPED, "robots.txt"))
            elif max(host.next_request, time.time()) > self._deadline:
                return
            else:
                request = queue.popleft()
                response = await self._get(host, request)
                if response.is_outage and request.attempts < self._settings.retries:
                    queue.append(request._replace(attempts=request.attempts + 1))
                else:
                    await self._keep(response)

    async def _get(self, host: Host, request: Request) -> Response:
        while True:
            if (wait := host.next_request - time.time()) > 0:
                await asyncio.sleep(wait)
            async with self._slots:
                if host.next_request <= time.time():  # no other connection took this turn
                    host.next_request = time.time() + host.delay(self._settings)
                    response = await self._client.get(request)
                    host.learn_from(response, self._settings)
                    return response

    async def _read_robots(self, host: Host) -> None:
        """By RFC 9309: a missing file allows everything, and one that cannot be had nothing."""
        first = Request(f"{host.origin}/robots.txt", Kind.ROBOTS)
        response = await self._get(host, first)
        for _ in range(MAX_ROBOTS_REDIRECTS):
            if response.location:
                response = await self._get(host, Request(response.location, Kind.ROBOTS))
        host.robots = robots_text(response.body or b"")
        if response.is_outage or response.state == State.SKIPPED:
            host.refusal = f"robots.txt could not be read ({response.reason})"
        elif host.rules.delay:
            host.pause(host.rules.delay, self._settings)
        await self._keep(replace(response, request=first, location=None))

    async def _keep(self, response: Response) -> None:
        self._batch.append(response)
        self._batch_bytes += len(response.body or b"")
        if self._batch_bytes >= BATCH_BYTES:
            batch, self._batch, self._batch_bytes = self._batch, [], 0
            async with self._storing:
                await asyncio.to_thread(self._store, batch)
