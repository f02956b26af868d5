"""Turn a batch of responses into documents, and into the requests that they lead to."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import numbers
from webmill.crawl.messages import Request, request_rows
from webmill.crawl.orders import ORDERS, URGENT
from webmill.crawl.parameters import Parameters
from webmill.crawl.revisits import body_hash
from webmill.crawl.robots import parse_robots, robots_text
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.sitemaps import read_sitemap
from webmill.crawl.tables import DISCOVERED, Kind, State
from webmill.crawl.traps import fingerprints
from webmill.html.errors import UnreadableError
from webmill.table import STRING

if TYPE_CHECKING:
    from webmill.html.parser import Pages

MAX_STUB_BYTES = 300  # a page with a refresh and no more text than this is a redirect

Row = dict[str, Any]


class Contents:
    """Add responses as rows. What is learnt of each, such as noindex, is written to its row."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._settings, self._parameters = settings, Parameters(settings.drop_parameters)
        self._page_rows: list[Row] = []
        self._requests: list[Request] = []

    def add(self, row: Row, body: bytes | None) -> None:
        if row["location"]:
            self._redirect(row, row["location"])
        elif body is None or row["kind"] == Kind.QUERY:
            return
        elif row["kind"] == Kind.ROBOTS:
            named = parse_robots(robots_text(body)).sitemaps if self._settings.sitemaps else []
            self._list(row, [(sitemap, Kind.SITEMAP) for sitemap in named])
        elif row["kind"] == Kind.SITEMAP:
            entries, fault = read_sitemap(body)
            self._list(row, entries)
            if fault:
                row.update(state=State.FAILED, reason=fault)
        else:
            row["body_hash"] = body_hash(body, row["content_type"], row["directives"])
            robots_tags, _, row["refresh"] = row["directives"].partition("\n")
            try:
                self._pages.add(body, row["content_type"], row["url"], robots_tags)
                self._page_rows.append(row)
            except UnreadableError as error:
                row.update(state=State.FAILED, reason=str(error))

    def pages(self, with_places: bool = False) -> pa.Table:
        """Every page that could be read, with `is_shown` for those to index. Call this once."""
        pages, rows = self._pages.table(with_places), self._page_rows
        ids = pa.array([row["url"] for row in rows], STRING)
        pages = pages.append_column("id", ids).append_column("url", ids)
        for name, hashes in fingerprints(pages).items():
            pages = pages.append_column(name, hashes)
        facts = pages.select(
            ["noindex", "refresh", "canonical", "needs_script", "same_text", "same_words"]
        )
        sizes = numbers(pc.binary_length(pages["text"]))
        for row, fact, size in zip(rows, facts.to_pylist(), sizes, strict=True):
            self._learn(row, fact, size)
        shown = [row["state"] in (State.FETCHED, State.STALE) for row in rows]
        pages = pages.append_column("depth", pa.array([row["depth"] for row in rows], pa.int32()))
        pages = pages.append_column("kind", pa.array([row["kind"] for row in rows], STRING))
        return pages.append_column("is_shown", pa.array(shown, pa.bool_()))

    def requests(self) -> pa.Table:
        """Where the responses lead other than by links: redirects, sitemaps and the like."""
        rows = request_rows(self._requests)
        is_page = numbers(pc.equal(rows["kind"], Kind.PAGE.value)) & (numbers(rows["hops"]) == 0)
        unlinked = ORDERS[self._settings.order].unlinked(numbers(rows["depth"]))
        return DISCOVERED.conform(
            rows.append_column("score", [np.where(is_page, unlinked, URGENT)])
        )

    def add_canonicals(self, rows: list[Row]) -> None:
        """For pages that an earlier run has parsed."""
        for row in rows:
            self._hint(row, row["canonical"])

    @cached_property
    def _pages(self) -> "Pages":
        from webmill.html.parser import Pages  # which the driver, importing the job, does not need

        return Pages()

    def _learn(self, row: Row, fact: Row, size: int) -> None:
        url, refresh, canonical = row["url"], row["refresh"] or fact["refresh"], fact["canonical"]
        row.update({name: fact[name] for name in ("needs_script", "same_text", "same_words")})
        if canonical and (canonical := self._parameters.drop(canonical)) != url:
            row["canonical"] = canonical
            self._hint(row, canonical)
        if refresh and (refresh := self._parameters.drop(refresh)) != url:
            if size <= MAX_STUB_BYTES:
                row.update(state=State.REDIRECTED, needs_script=None)
                self._redirect(row, refresh)
                return
            row["refreshes"] = True
            self._hint(row, refresh)
        if fact["noindex"]:
            row.update(state=State.SKIPPED, reason="noindex")

    def _redirect(self, row: Row, target: str) -> None:
        # A server that insists on its session parameter gets it.
        plain = self._parameters.drop(target)
        row["location"] = target if plain == row["url"] else plain
        hop = Request(row["location"], row["kind"], row["depth"], row["url"], row["hops"] + 1)
        self._requests.append(hop)

    def _hint(self, row: Row, target: str) -> None:
        """Follow an address in a page's head."""
        self._requests.append(Request(target, Kind.PAGE, row["depth"] + 1, row["url"]))

    def _list(self, row: Row, entries: list[tuple[str, Kind]]) -> None:
        """What a sitemap lists counts as one link away from the seeds."""
        for written, kind in entries:
            if url := urls.resolve(row["url"], written):
                hops = row["hops"] + 1 if kind == Kind.SITEMAP else 0
                url = self._parameters.drop(url) if "?" in url or ";" in url else url
                self._requests.append(Request(url, kind, 1, row["url"], hops))
