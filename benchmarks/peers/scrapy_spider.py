"""Store each page's URL, title, text and links: scrapy_spider.py SEED CONNECTIONS OUTPUT."""

import json
import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import TextIO
from urllib.parse import urljoin

from frostwork import Page
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response

# Frostwork comes with Scrapy. The crawl takes a tenth longer with selectolax, and 40% longer with
# the lxml tree behind response.css().
PAGE = (
    Page()
    .field("title", "title::text")
    .field_join("text", "body::text, body :not(script):not(style)::text", " ")
    .field_all("links", "a::attr(href)")
)
SETTINGS = {
    # aiohttp on uvloop beats Twisted's client, with uvloop or without.
    "TWISTED_REACTOR_ENABLED": False,
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",  # no hosts to balance
    # Nothing optional runs. With no redirects and no proxies, no request can leave the origin.
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},
    "LOG_LEVEL": "ERROR",
}


class LeanSpider(Spider):
    """Keeps its own seen set, since LinkExtractor and the duplicate filter are far slower."""

    name = "lean"

    def __init__(self, seed: str, output: TextIO) -> None:
        super().__init__()
        self.seed, self.output = seed, output
        self.origin = urljoin(seed, "/")
        self.seen = {seed}

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.seed, dont_filter=True)

    def parse(self, response: Response) -> Iterator[Request]:
        if response.status != 200 or not isinstance(response, HtmlResponse):
            return
        page = PAGE.extract(response.body, encoding=response.encoding).to_dict()
        # Most links repeat another but for the fragment, and resolving one is costly.
        distinct = {link.partition("#")[0] for link in page["links"]}
        links = [urljoin(response.url, link) for link in distinct]
        print(json.dumps(page | {"url": response.url, "links": links}), file=self.output)
        for link in links:
            if link.startswith(self.origin) and link not in self.seen:
                self.seen.add(link)
                yield Request(link, dont_filter=True)


def main(seed: str, connections: str, path: str) -> None:
    limits = ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN")
    process = AsyncCrawlerProcess(SETTINGS | dict.fromkeys(limits, int(connections)))
    with Path(path).open("w", encoding="utf-8") as output:
        process.crawl(LeanSpider, seed, output)
        process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
