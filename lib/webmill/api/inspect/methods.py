"""Look into a collection. Each subject's module is imported when it is first asked about."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow.compute as pc

from webmill.api.reader import Reader, View, check_k
from webmill.errors import NotBuiltError
from webmill.tabular.layout import Layout, layout
from webmill.tabular.window import Window, window

if TYPE_CHECKING:
    from webmill.api.collection import Collection
    from webmill.api.inspect.crawl import BrokenLink, CrawlSummary
    from webmill.api.inspect.laws import Laws
    from webmill.api.inspect.overview import Overview
    from webmill.api.inspect.page import Heading, PageDetails, RankedPage
    from webmill.api.inspect.postings import TermPostings
    from webmill.api.inspect.why import Story

T = TypeVar("T")


class Inspecting(Reader):
    @property
    def snapshot(self) -> int:
        """The number of the snapshot that answers."""
        return self._view.snapshot.number

    @property
    def is_private(self) -> bool:
        """Whether pages were fetched with credentials, or `store.private` was set."""
        return self._view.settings.store.private

    def overview(self) -> "Overview":
        """The tables with their rows and sizes, and the last run with its problems."""
        from webmill.api.inspect.overview import overview

        return self._ask(overview)

    def why(self, url: str) -> "Story":
        """What became of a URL, or of the page with this id."""
        from webmill.api.inspect.why import story_of

        return self._ask(lambda view: story_of(view, url))

    def files(self, table: str) -> list[str]:
        """The Parquet files that make up a table."""
        return list(self._view.files(table))

    def layout(self, table: str, k: int = 5) -> Layout:
        """A table's schema, partitions, skew and compression, and its first k rows."""
        return self._ask(lambda view: layout(view.files(table), k))

    def rows(
        self, table: str, k: int = 20, *, offset: int = 0, column: str = "", contains: str = ""
    ) -> Window:
        """Some rows, shortened for show: of all, or of those whose column contains some text."""
        return self._ask(lambda view: window(view.files(table), offset, k, column, contains))

    def postings(self, word: str, k: int = 20) -> list["TermPostings"]:
        """The first postings of a word, for each term that the pages' languages make of it."""
        from webmill.api.inspect.postings import postings

        check_k(k, 0)
        return self._ask_of("postings", "", lambda view: postings(view, word, k))

    def codecs(self) -> list[dict[str, Any]]:
        """What each codec would make of the index, or of a few evenly spaced segments of it."""
        from webmill.api.inspect.codecs import compare_codecs

        return self._ask_of("postings", "", compare_codecs)

    def page(self, page: str, k: int = 20) -> "PageDetails":
        """The text, rank, categories, copies, terms and links of the page with this id or URL."""
        from webmill.api.inspect.page import page_details

        check_k(k, 0)
        return self._ask(lambda view: page_details(cast("Collection", self), view, page, k))

    def headings(self, ids: Sequence[str]) -> list["Heading"]:
        """The URL and title of each page. An unknown id has neither."""
        from webmill.api.inspect.page import headings

        return self._ask(lambda view: headings(view, ids))

    def top_pages(self, k: int = 20) -> list["RankedPage"]:
        """The pages with most PageRank."""
        from webmill.api.inspect.page import top_pages

        check_k(k, 0)
        return self._ask_of("ranks", "--also pagerank", lambda view: top_pages(view, k))

    def laws(self) -> "Laws":
        """Zipf's and Heaps' laws, fitted to the vocabulary."""
        from webmill.api.inspect.laws import laws

        return self._ask_of("vocabulary", "--also terms", lambda view: view.opened(laws))

    def crawl_summary(self) -> "CrawlSummary":
        """What became of the URLs by round, depth and host, and the reasons for all left out."""
        from webmill.api.inspect.crawl import crawl_summary

        return self._ask(lambda view: view.opened(crawl_summary))

    def broken_links(self, k: int | None = None) -> list["BrokenLink"]:
        """Linked URLs that failed and pages that a folder lacks, the most linked to first."""
        from webmill.api.inspect.crawl import BrokenLink, broken_links

        check_k(k, 0)
        rows = self._ask(lambda view: view.opened(broken_links))
        return [BrokenLink(**row) for row in rows[:k].to_pylist()]

    def changes(self, k: int | None = None) -> dict[str, list[str]]:
        """The ids that the last run added, changed and removed: the first k of each."""
        from webmill.refresh.changes import CHANGES

        check_k(k, 0)
        rows = self._ask(lambda view: view.read(CHANGES))
        return {
            kind: rows.filter(pc.field("change") == kind)["id"][:k].to_pylist()
            for kind in ("added", "changed", "removed")
        }

    def _ask_of(self, table: str, arguments: str, question: Callable[[View], T]) -> T:
        def asked(view: View) -> T:
            if table not in view.snapshot.tables:
                raise NotBuiltError(table, arguments)
            return question(view)

        return self._ask(asked)
