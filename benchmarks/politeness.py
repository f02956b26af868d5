"""Crawl 200 slow hosts, a tenth of which hang, with the default politeness."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise

import webmill
from benchmarks import corpus
from benchmarks.report import Row, check
from webmill.crawl.settings import CrawlSettings

HOSTS, HANGING, LATENCY = 200, 20, 0.1
PAGES = 40  # of each host; page n links to pages 2n + 1 and 2n + 2

Log = dict[int, list[float]]


def compare(repeats: int) -> Iterator[Row]:
    """One crawl takes over a minute and varies little, so it is not repeated."""
    with corpus.scratch() as folder, hosts() as (seeds, log):
        webmill.run(seeds, folder / "store", only="pages")
        pages = webmill.open(folder / "store").tables["pages"]
    delay = CrawlSettings().delay
    check(pages == (HOSTS - HANGING) * PAGES, f"{pages:,} pages were stored")
    gap = min(b - a for times in log.values() for a, b in pairwise(times))
    check(gap >= delay, f"two requests to one host were {gap:.3f} s apart")

    # From the first request to the last, on the hosts that answer.
    seconds = max(map(max, log.values())) - min(map(min, log.values()))
    rate = sum(len(times) - 1 for times in log.values()) / seconds
    work = f"{HOSTS} hosts that answer in {LATENCY * 1000:.0f} ms, {HANGING} of them hanging"
    allowed = (HOSTS - HANGING) / delay
    yield Row(work, "what politeness allows", allowed, rate, "requests/s", times_as_fast=0.95)


@contextmanager
def hosts() -> Iterator[tuple[list[str], Log]]:
    """Yield the hosts' front pages, and the times of the requests to each host that answers."""
    log: Log = defaultdict(list)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = int(writer.get_extra_info("sockname")[0].rpartition(".")[2])
        with suppress(OSError, EOFError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                # Half of the hanging hosts serve robots.txt first.
                if host > HANGING or (host % 2 and path == "/robots.txt"):
                    if host > HANGING:
                        log[host].append(time.monotonic())
                    await asyncio.sleep(LATENCY)
                    writer.write(response(path))
        writer.close()

    loop = asyncio.new_event_loop()
    addresses = [f"127.0.1.{number}" for number in range(1, HOSTS + 1)]
    servers = [loop.run_until_complete(asyncio.start_server(serve, host, 0)) for host in addresses]
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield ["http://{}:{}/0".format(*one.sockets[0].getsockname()) for one in servers], log
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for server in servers:
            server.close()


def response(path: str) -> bytes:
    if path == "/robots.txt":
        kind, body = "text/plain", "User-agent: *\nDisallow: /private\n"
    else:
        children = range(2 * int(path[1:]) + 1, min(2 * int(path[1:]) + 3, PAGES))
        links = "".join(f'<a href="/{child}">more</a>' for child in children)
        kind, body = "text/html", f"<title>Page {path}</title><p>{'Some words. ' * 400}{links}"
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()
