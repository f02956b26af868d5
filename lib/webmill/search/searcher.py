"""From the text of queries to their hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pyarrow as pa

from webmill.arrays import offsets_of
from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search.impacts import Impacts
from webmill.search.index import Index
from webmill.search.models import Model
from webmill.search.snippets import snippets
from webmill.search.top_pages import top_pages
from webmill.text.analyser import Tokens, analyse_texts
from webmill.text.settings import TextSettings
from webmill.text.stop_words import STOP_WORDS

MAX_QUERY_WORDS = 4096


@dataclass(frozen=True)
class Hit:
    id: str
    url: str | None
    title: str
    score: float
    snippet: str


class Searcher:
    def __init__(self, index: Index, model: Model, text: TextSettings) -> None:
        self._index, self._model, self._text = index, model, text
        self._impacts = Impacts(index, model)
        self._lock = Lock()

    def preload(self) -> None:
        with self._lock:
            self._impacts.read_all()

    def rank(self, queries: Sequence[str], k: int) -> pa.Table:
        """The columns query (its place among the queries), rank (from 1), id and score."""
        pages, scores = self._top(analyse_texts(queries, self._text, is_query=True), k)
        query, place = np.nonzero(scores)
        ids = self._index.ids.take(pages[query, place])
        return pa.table(
            {
                "query": query,
                "rank": place + 1,
                "id": ids,
                "score": scores[query, place].astype(float),
            }
        )

    def search(self, query: str, k: int) -> list[Hit]:
        tokens = analyse_texts([query], self._text, is_query=True)
        [pages], [scores] = self._top(tokens, k)
        columns = ["id", "url", "title", "text", "main_text"]
        rows = [
            self._index.page(page, columns).to_pylist()[0] for page in pages[scores > 0].tolist()
        ]
        weights = dict(zip(tokens.terms, self._weights(tokens).tolist(), strict=True))
        shown = snippets([row["main_text"] or row["text"] for row in rows], weights, self._text)
        for n, row in enumerate(rows):
            if row["main_text"] and not shown[n][1]:  # the match may be in the template
                [anywhere] = snippets([row["text"]], weights, self._text)
                shown[n] = anywhere if anywhere[1] else shown[n]
        return [
            Hit(row["id"], row["url"], row["title"], score, snippet)
            for row, score, (snippet, _) in zip(rows, scores.tolist(), shown, strict=False)
        ]

    def _weights(self, tokens: Tokens) -> Array:
        stop = self._model.stop_word_weight
        return np.array([stop if word in STOP_WORDS else 1 for word in tokens.words], np.float32)

    def _top(self, tokens: Tokens, k: int) -> tuple[Array, Array]:
        if k < 1:
            raise UsageError(f"k must be 1 or more, not {k}")
        if (longest := np.diff(tokens.offsets).max(initial=0)) > MAX_QUERY_WORDS:
            raise UsageError(f"a query has {longest:,} words; the limit is {MAX_QUERY_WORDS:,}")
        with self._lock:
            terms, lists = (
                self._impacts.numbers_of(tokens.terms)[tokens.spelling],
                self._impacts.lists,
            )
        known = terms >= 0
        queries = (
            offsets_of(known)[tokens.offsets],
            terms[known],
            self._weights(tokens)[tokens.spelling][known],
        )
        shape = (len(tokens.offsets) - 1, max(min(k, self._index.page_count), 1))
        pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        top_pages(*queries, self._index.page_count, pages, scores, *lists)
        return pages, scores
