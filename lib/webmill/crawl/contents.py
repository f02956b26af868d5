"""Turn a batch of responses into documents, and into the requests that they lead to."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from webmill import urls
from webmill.arrays import encode, first_rows, flatten, numbers, owners
from webmill.crawl.frontier import as_rows
from webmill.crawl.messages import Request
from webmill.crawl.robots import parse_robots, robots_text
from webmill.crawl.sitemaps import BadSitemapError, read_sitemap
from webmill.crawl.tables import QUEUE, Kind, State
from webmill.html.decode import decode_html, decode_plain
from webmill.html.parser import Pages, TooComplexError
from webmill.table import STRING


@dataclass
class Contents:
    """Add responses as rows. What is learnt of each, such as noindex, is written to its row."""

    _pages: Pages = field(default_factory=Pages)
    _page_rows: list[dict[str, Any]] = field(default_factory=list)
    _requests: list[Request] = field(default_factory=list)

    def add(self, response: dict[str, Any], body: bytes | None) -> None:
        url, kind, depth = response["url"], response["kind"], response["depth"]
        if response["location"]:
            self._requests.append(Request(response["location"], kind, depth, response["hops"] + 1))
        elif body is None:
            return
        elif kind == Kind.ROBOTS:
            sitemaps = parse_robots(robots_text(body)).sitemaps
            self._list(url, [(sitemap, Kind.SITEMAP) for sitemap in sitemaps])
        elif kind == Kind.SITEMAP:
            try:
                self._list(url, read_sitemap(body))
            except BadSitemapError:
                response.update(state=State.FAILED, reason="malformed sitemap")
        else:
            self._add_page(response, body)

    def finish(self) -> tuple[pa.Table, pa.Table]:
        """Return the documents to index, and the requests."""
        pages = self._pages.table()
        noindex = numbers(pages["noindex"])
        for response, is_hidden in zip(self._page_rows, noindex, strict=True):
            if is_hidden:
                response.update(state=State.SKIPPED, reason="noindex")
        ids = pa.array([response["url"] for response in self._page_rows], STRING)
        documents = pages.append_column("id", ids).append_column("url", ids)
        requests = pa.concat_tables([as_rows(self._requests), self._linked(pages["links"])])
        return documents.filter(~noindex) if noindex.any() else documents, requests

    def _add_page(self, response: dict[str, Any], body: bytes) -> None:
        url, content_type, directives = (
            response["url"],
            response["content_type"],
            response["directives"],
        )
        try:
            if content_type.lower().startswith("text/plain"):
                self._pages.add_plain(decode_plain(body, content_type), url, directives)
            else:
                self._pages.add_html(decode_html(body, content_type), url, directives)
            self._page_rows.append(response)
        except TooComplexError:
            response.update(state=State.FAILED, reason=TooComplexError.REASON)

    def _list(self, base: str, entries: list[tuple[str, Kind]]) -> None:
        """What a sitemap lists counts as one link away from the seeds."""
        resolved = ((urls.resolve(base, written), kind) for written, kind in entries)
        self._requests += [Request(url, kind, depth=1) for url, kind in resolved if url]

    def _linked(self, links: pa.ChunkedArray) -> pa.Table:
        flat, offsets = flatten(links)
        depths = numbers(pa.array([row["depth"] + 1 for row in self._page_rows], pa.int64()))
        targets, depths = flat.field("target"), depths[owners(offsets)]
        rows = first_rows(depths << 32 | encode(targets)[0])
        zeros = pa.repeat(0, len(rows))
        kinds = pa.repeat(Kind.PAGE.value, len(rows))
        return QUEUE.conform(
            {
                "url": targets.take(rows),
                "kind": kinds,
                "depth": depths[rows],
                "hops": zeros,
                "attempts": zeros,
            }
        )
