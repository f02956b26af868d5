"""Hand responses on a batch at a time, to another thread, while fetching goes on."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from webmill.crawl.messages import Response
from webmill.section import MB

BATCH_BYTES = 4 * MB
MAX_BACKLOG = 4


class Batches:
    def __init__(self, take: Callable[[list[Response]], None]) -> None:
        self._take, self._thread = take, ThreadPoolExecutor(1)
        self._open: list[Response] = []
        self._size = 0
        self._backlog: deque[Future[None]] = deque()
        self._door = asyncio.Lock()
        self.blocked = 0.0
        """The seconds for which every connection had to wait, since that thread was behind."""

    async def add(self, response: Response) -> None:
        async with self._door:
            self._open.append(response)
            self._size += len(response.body or b"")
            if self._size >= BATCH_BYTES:
                self._hand_on()
            if len(self._backlog) > MAX_BACKLOG:
                started = time.monotonic()
                await asyncio.wrap_future(self._backlog.popleft())
                self.blocked += time.monotonic() - started

    def finish(self) -> None:
        """Hand on the rest, and wait until all are taken."""
        with self._thread:
            self._hand_on()
            for batch in self._backlog:
                batch.result()

    def _hand_on(self) -> None:
        batch, self._open, self._size = self._open, [], 0
        if batch:
            self._backlog.append(self._thread.submit(self._take, batch))
