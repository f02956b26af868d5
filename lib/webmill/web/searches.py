"""Answer the API's searches: together if several are waiting, and from memory if they repeat."""

import asyncio
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from webmill.api.collection import Collection
from webmill.search.hits import Hits
from webmill.web.lanes import Lane

AT_ONCE = 32  # a query then takes a third less time, and more would gain little
REMEMBERED = 1000
QUICK_HITS, QUICK_CHARACTERS = 20, 200


class Waiting(NamedTuple):
    collection: Collection
    options: dict[str, Any]
    visitor: str
    query: str
    answer: asyncio.Future[Hits]


class Searches:
    """One thread does all the quick ones, since more would only take turns."""

    def __init__(self, slow_lane: Lane) -> None:
        self._slow_lane = slow_lane
        self._waiting: list[Waiting] = []
        self._worker: asyncio.Task[None] | None = None
        self._memory: WeakKeyDictionary[Collection, dict[object, Hits]] = WeakKeyDictionary()

    async def search(
        self, visitor: str, collection: Collection, query: str, **options: Any
    ) -> Hits:
        memory = self._memory.setdefault(collection, {})  # the last used comes last
        key = (collection.snapshot, query, *options.items())
        if (hits := memory.pop(key, None)) is None:
            if _is_quick(query, options):
                answer = asyncio.get_running_loop().create_future()
                hits = await self._in_a_batch(Waiting(collection, options, visitor, query, answer))
            else:
                async with self._slow_lane.turn(visitor):
                    hits = await asyncio.to_thread(collection.search, query, **options)
        if not options.get("facets"):  # which can be long
            memory[key] = hits
            if len(memory) > REMEMBERED:
                del memory[next(iter(memory))]
        return hits

    def _in_a_batch(self, waiting: Waiting) -> asyncio.Future[Hits]:
        self._waiting.append(waiting)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return waiting.answer

    async def _work(self) -> None:
        while self._waiting:
            kind = self._waiting[0][:2]
            batch = [waiting for waiting in self._waiting if waiting[:2] == kind][:AT_ONCE]
            for waiting in batch:
                self._waiting.remove(waiting)
            await self._answer(batch)
            # Whoever led this batch goes behind all the others.
            self._waiting.sort(key=lambda waiting: waiting.visitor == batch[0].visitor)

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


def _is_quick(query: str, options: dict[str, Any]) -> bool:
    """Each of these can make a search tens of times slower, which would hold up its batch."""
    is_short = len(query) <= QUICK_CHARACTERS and options.get("k", 0) <= QUICK_HITS
    return is_short and not ("*" in query or options.get("expand") or options.get("explain"))
