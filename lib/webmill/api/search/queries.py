"""Search a collection."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from webmill.api.reader import Reader, View
from webmill.errors import UsageError
from webmill.search.request import Request

if TYPE_CHECKING:
    from webmill.kernel import Array
    from webmill.search.hits import Hits
    from webmill.search.searcher import Searcher
    from webmill.search.vocabulary import Completion


class Searching(Reader):
    def search(
        self,
        query: str,
        k: int = 10,
        *,
        offset: int = 0,
        model: str = "default",
        expand: bool = False,
        explain: bool = False,
        category: str | None = None,
        site: str | None = None,
        facets: bool = False,
    ) -> "Hits":
        """The best k hits after the first `offset`: a list, whose `total` counts all the hits.

        A category takes in those below it. A site is one host, as the facets name it.
        """
        request = Request(k, offset, model, expand, explain, category, site, facets)
        return self._ask(lambda view: view.searcher.search(query, request))

    def search_each(self, queries: Sequence[str], **options: Any) -> list["Hits"]:
        """What `search` gives for each query, with its keyword arguments, but sooner."""
        request, texts = Request(**options), _listed(queries)
        return self._ask(lambda view: view.searcher.search_each(texts, request)) if texts else []

    def matching(self, query: str, category: str | None = None) -> "Array":
        """Whether the query matches each page, in the order of the table `pages`."""
        return self._ask(lambda view: view.searcher.matching_many([query], category)).ravel()

    def count(self, query: str, *, category: str | None = None) -> int:
        """How many hits the query has."""
        return self._ask(lambda view: view.searcher.counts([query], category))[0]

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        *,
        model: str = "default",
        expand: bool = False,
        operators: bool | None = None,
        category: str | None = None,
        site: str | None = None,
    ) -> pa.Table:
        """Rank many queries at once, without snippets: query (its index), rank, id and score.

        Unless `operators` says otherwise, a query with two bare words side by side is prose, whose
        brackets, signs and quotes mean nothing.
        """
        request = Request(k, model=model, expand=expand, category=category, site=site)
        texts = _listed(queries)
        return self._ask(lambda view: view.searcher.run(texts, request, operators))

    def similar(
        self,
        page: str,
        k: int = 10,
        *,
        offset: int = 0,
        model: str = "default",
        explain: bool = False,
        category: str | None = None,
        site: str | None = None,
        facets: bool = False,
    ) -> "Hits":
        """The pages most like the one with this id or URL."""
        request = Request(k, offset, model, False, explain, category, site, facets)
        return self._ask(lambda view: view.searcher.similar(view.pages.id_of(page), request))

    def spelling(self, query: str) -> str | None:
        """The query with its misspelt words corrected, or None if there is nothing to correct."""
        return self._ask(lambda view: view.searcher.did_you_mean(query))

    def complete(self, prefix: str, k: int = 10) -> list["Completion"]:
        """Finish the last word: pairs of text and the pages that have the word, most first."""
        return self._ask(lambda view: view.searcher.complete(prefix, k))

    def preload(self, *, model: str = "default", positions: bool = False) -> None:
        """Decode the whole index into memory, so that no later ranking waits for a file.

        Positions, which phrases need, are decoded if asked for or if the model always uses them.
        """
        self._ask(lambda view: view.searcher.preload(model, positions))


def _listed(queries: Sequence[str]) -> list[str]:
    if isinstance(queries, str):
        raise UsageError("give a list of queries, not one string")
    return list(queries)


def open_searcher(view: View) -> "Searcher":
    # These take a moment to load, so only a search imports them.
    from webmill.index.decode import Decoder
    from webmill.search.index import Index
    from webmill.search.searcher import Searcher

    settings = view.settings
    index = Index(view.folder, view.snapshot, settings.text, Decoder(settings.postings))
    return Searcher(index, settings.search)
