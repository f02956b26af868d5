"""Search a collection."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from webmill.api.reader import Reader, View
from webmill.errors import UsageError

if TYPE_CHECKING:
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
    ) -> "Hits":
        """The best k hits after the first `offset`: a list, whose `total` counts all the hits."""
        return self._ask(
            lambda view: view.searcher.search(query, k, offset, model, expand, explain)
        )

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        *,
        model: str = "default",
        expand: bool = False,
        operators: bool | None = None,
    ) -> pa.Table:
        """Rank many queries at once, without snippets: query (its index), rank, id and score.

        Unless `operators` says otherwise, a query with two bare words side by side is prose, whose
        brackets, signs and quotes mean nothing.
        """
        if isinstance(queries, str):
            raise UsageError("search_many takes a list of queries, not one string")
        texts = list(queries)
        return self._ask(lambda view: view.searcher.rank(texts, k, model, expand, operators))

    def similar(
        self,
        page: str,
        k: int = 10,
        *,
        offset: int = 0,
        model: str = "default",
        explain: bool = False,
    ) -> "Hits":
        """The pages most like the one with this id or URL."""
        return self._ask(lambda view: view.searcher.similar(page, k, offset, model, explain))

    def did_you_mean(self, query: str) -> str | None:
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


def open_searcher(view: View) -> "Searcher":
    # Numba takes a moment to load, so only a search imports what needs it.
    from webmill.index.decode import Decoder
    from webmill.search.index import Index
    from webmill.search.searcher import Searcher

    settings = view.settings
    index = Index(view.folder, view.snapshot, settings.text, Decoder(settings.postings))
    return Searcher(index, settings.search)
