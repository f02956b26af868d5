"""Hand responses on a batch at a time, to another thread, while fetching goes on."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from webmill.crawl.messages import Response
from webmill.crawl.tables import BATCH_BYTES

MAX_BACKLOG = 4


@dataclass
class Batch:
    responses: list[Response] = field(default_factory=list)
    size: int = 0


class Batches:
    """Pages fill batches of their own: other answers are replaced every night, and a stored part
    is rewritten if any of its rows is."""

    def __init__(self, take: Callable[[list[Response]], None]) -> None:
        self._take, self._thread = take, ThreadPoolExecutor(1)
        self._pages, self._others = Batch(), Batch()
        self._backlog: deque[Future[None]] = deque()
        self._door = asyncio.Lock()
        self.blocked = 0.0
        """The seconds for which every connection had to wait, since that thread was behind."""

    async def add(self, response: Response) -> None:
        async with self._door:
            batch = self._pages if response.is_page else self._others
            batch.responses.append(response)
            batch.size += len(response.body or b"")
            if batch.size >= BATCH_BYTES:
                self._hand_on(batch)
            if len(self._backlog) > MAX_BACKLOG:
                started = time.monotonic()
                await asyncio.wrap_future(self._backlog.popleft())
                self.blocked += time.monotonic() - started

    def finish(self) -> None:
        """Wait until all are taken, and take the rest."""
        with self._thread:
            for taking in self._backlog:
                taking.result()
        if rest := self._pages.responses + self._others.responses:
            self._take(rest)

    def _hand_on(self, batch: Batch) -> None:
        self._backlog.append(self._thread.submit(self._take, batch.responses))
        batch.responses, batch.size = [], 0
