"""Share the server among its visitors, so that none can keep the others from searching.

Each kind of work has a lane, which takes a few requests at a time and one of any visitor. The
others wait without holding a thread, and visitors take turns.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute

BUSY = "your earlier requests are still being answered: try again in a moment"


class Lane:
    def __init__(self, width: int, most_of_a_visitor: int) -> None:
        self._places, self._most = asyncio.Semaphore(width), most_of_a_visitor
        self._pending = Counter[str]()
        self._queues: dict[str, asyncio.Lock] = {}

    @asynccontextmanager
    async def turn(self, visitor: str) -> AsyncIterator[None]:
        if self._pending[visitor] >= self._most:
            raise HTTPException(429, BUSY, {"Retry-After": "1"})
        self._pending[visitor] += 1
        try:
            async with self._queues.setdefault(visitor, asyncio.Lock()), self._places:
                yield
        finally:
            self._pending[visitor] -= 1
            if not self._pending[visitor]:
                del self._pending[visitor], self._queues[visitor]


def new_lanes() -> dict[str, Lane]:
    """Threads share one core, so a wider lane only slows the others. A check may take seconds."""
    return {"search": Lane(4, 256), "explore": Lane(2, 256), "check": Lane(1, 4)}


def visitor_of(request: Request) -> str:
    return request.client.host if request.client else ""


def in_lane(name: str) -> type[APIRoute]:
    """The class for a router whose requests wait in this lane."""

    class Route(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            answer = super().get_route_handler()

            async def answer_in_turn(request: Request) -> Response:
                await request.body()  # a slow upload must not hold a place
                async with request.app.state.lanes[name].turn(visitor_of(request)):
                    return await answer(request)

            return answer_in_turn

    return Route
