"""From the text of queries to their hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pyarrow as pa

from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search.impacts import Impacts
from webmill.search.index import Index
from webmill.search.models import Model
from webmill.search.snippets import snippet
from webmill.search.top_pages import top_pages
from webmill.text.analyser import Tokens, terms_of, tokenise_texts
from webmill.text.languages import stemmers_of
from webmill.text.settings import TextSettings
from webmill.text.stop_words import STOP_WORDS

MAX_QUERY_WORDS = 4096
SHOWN_COLUMNS = ["id", "url", "title", "text", "main_text"]


@dataclass(frozen=True)
class Hit:
    id: str
    url: str | None
    title: str
    score: float
    snippet: str


class Searcher:
    def __init__(self, index: Index, model: Model, text: TextSettings) -> None:
        self._index, self._model = index, model
        self._page_stemmers, self._stemmers = stemmers_of(index.languages, text)
        self._impacts = Impacts(index, model, self._page_stemmers, len(self._stemmers))
        self._lock = Lock()

    def preload(self) -> None:
        with self._lock:
            self._impacts.read_all()

    def rank(self, queries: Sequence[str], k: int) -> pa.Table:
        """The columns query (its place among the queries), rank (from 1), id and score."""
        pages, scores, _ = self._top(tokenise_texts(queries, is_query=True), k)
        query, place = np.nonzero(scores)
        ids, kept = self._index.ids.take(pages[query, place]), scores[query, place].astype(float)
        return pa.table({"query": query, "rank": place + 1, "id": ids, "score": kept})

    def search(self, query: str, k: int) -> list[Hit]:
        tokens = tokenise_texts([query], is_query=True)
        [pages], [scores], weights = self._top(tokens, k)
        hits = []
        for page, score in zip(pages[scores > 0].tolist(), scores.tolist(), strict=False):
            [row] = self._index.page(page, SHOWN_COLUMNS).to_pylist()
            stemmer = self._stemmers[self._page_stemmers[page]]
            wanted = dict(zip(terms_of(tokens.words, stemmer), weights.tolist(), strict=True))
            passage = snippet([row["main_text"] or "", row["text"]], wanted, stemmer)
            hits.append(Hit(row["id"], row["url"], row["title"], score, passage))
        return hits

    def _top(self, tokens: Tokens, k: int) -> tuple[Array, Array, Array]:
        """The best pages and their scores, as queries by k, and the weight of each spelling."""
        if k < 1:
            raise UsageError(f"k must be 1 or more, not {k}")
        if (longest := np.diff(tokens.offsets).max(initial=0)) > MAX_QUERY_WORDS:
            raise UsageError(f"a query has {longest:,} words; the limit is {MAX_QUERY_WORDS:,}")
        stems = [terms_of(tokens.words, stemmer) for stemmer in self._stemmers]
        with self._lock:
            numbers, lists = self._impacts.list_numbers(stems), self._impacts.lists
        sizes, page_count = lists.sizes[numbers], self._index.page_count
        df = sizes.sum(axis=1)
        is_stop_word = np.array([word in STOP_WORDS for word in tokens.words], bool)
        idf = np.log(1 + (page_count - df + 0.5) / (df + 0.5))
        weights = np.where(is_stop_word, self._model.stop_word_weight * idf, idf).astype(np.float32)

        token, stemmer = np.nonzero(sizes[tokens.spelling])
        spelling = tokens.spelling[token]
        queries = (
            token.searchsorted(tokens.offsets),
            numbers[spelling, stemmer],
            weights[spelling],
        )
        shape = (len(tokens.offsets) - 1, max(min(k, page_count), 1))
        pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        top_pages(*queries, lists.page_ranges, pages, scores, *lists.arrays)
        return pages, scores, weights
