"""Ask for each URL of a JSON file, with its ETag, and write how many were not modified."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp
import uvloop


async def main(etags: dict[str, str | None], connections: int) -> int:
    waiting, statuses = iter(etags.items()), []

    async def ask(session: aiohttp.ClientSession) -> None:
        for url, etag in waiting:
            async with session.get(url, headers={"If-None-Match": etag} if etag else {}) as answer:
                await answer.read()
                statuses.append(answer.status)

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(ask(session) for _ in range(connections)))
    return statuses.count(304)


if __name__ == "__main__":
    requests, connections, output = sys.argv[1:]
    unchanged = uvloop.run(main(json.loads(Path(requests).read_text()), int(connections)))
    Path(output).write_text(str(unchanged))
