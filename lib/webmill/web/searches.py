"""Answer the API's searches: together if several are waiting, and from memory if they repeat."""

import asyncio
from collections import deque
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from webmill.api.collection import Collection
from webmill.search.hits import Hits

AT_ONCE = 32  # a query then takes a third less time, and more would gain little
REMEMBERED = 1000


class Waiting(NamedTuple):
    collection: Collection
    options: dict[str, Any]
    query: str
    answer: asyncio.Future[Hits]


class Searches:
    """One thread does them all, since more would only take turns. None waits for company."""

    def __init__(self) -> None:
        self._waiting: deque[Waiting] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._memory: WeakKeyDictionary[Collection, dict[object, Hits]] = WeakKeyDictionary()

    async def search(self, collection: Collection, query: str, **options: Any) -> Hits:
        memory = self._memory.setdefault(collection, {})  # the last used comes last
        key = (collection.snapshot, query, *options.items())
        if (hits := memory.pop(key, None)) is None:
            answer = asyncio.get_running_loop().create_future()
            self._waiting.append(Waiting(collection, options, query, answer))
            if not self._worker or self._worker.done():
                self._worker = asyncio.create_task(self._work())
            hits = await answer
        if not options.get("facets"):  # which can be long
            memory[key] = hits
            if len(memory) > REMEMBERED:
                del memory[next(iter(memory))]
        return hits

    async def _work(self) -> None:
        while self._waiting:
            kind = self._waiting[0][:2]
            batch = [waiting for waiting in self._waiting if waiting[:2] == kind][:AT_ONCE]
            for waiting in batch:
                self._waiting.remove(waiting)
            await self._answer(batch)

    async def _answer(self, batch: list[Waiting]) -> None:
        (collection, options, *_), queries = batch[0], [waiting.query for waiting in batch]
        try:
            found = await asyncio.to_thread(collection.search_each, queries, **options)
        except Exception as error:
            # Only the query that is at fault may fail.
            for waiting in batch:
                if len(batch) > 1:
                    await self._answer([waiting])
                elif not waiting.answer.cancelled():
                    waiting.answer.set_exception(error)
        else:
            for waiting, hits in zip(batch, found, strict=True):
                if not waiting.answer.cancelled():
                    waiting.answer.set_result(hits)
