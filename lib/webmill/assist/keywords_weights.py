"""Tag-weighted counts: exact ones from the postings, and each page's best from `keywords`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, flatten, numbers, ranges
from webmill.errors import NotBuiltError
from webmill.index.tables import ANCHOR_POSTINGS, POSTINGS
from webmill.kernel import Array
from webmill.mining.tables import KEYWORDS
from webmill.search.index import Index
from webmill.text.analyser import terms_of
from webmill.text.fields import TAG_WEIGHTS, Field

FIELD_WEIGHTS = np.array([TAG_WEIGHTS.get(field, 0) for field in Field], np.float32)


class Uses(NamedTuple):
    """Both are words by pages."""

    has: Array
    """Anywhere, as a search would find it."""
    weights: Array


def uses_of(index: Index, words: Sequence[str]) -> Uses:
    """A page is asked for the stem that the word has in the page's language."""
    shape = len(words), index.page_count
    has, weights = np.zeros(shape, bool), np.zeros(shape, np.float32)
    askers: dict[str, dict[int, list[int]]] = {}
    for stemmer, name in enumerate(index.stemmers):
        for row, term in enumerate(terms_of(words, name)):
            askers.setdefault(term, {}).setdefault(row, []).append(stemmer)
    for terms, tables in index.postings.read((POSTINGS, ANCHOR_POSTINGS), set(askers)):
        for starts, pages, counts, *_ in tables:
            weighted, pages = FIELD_WEIGHTS @ counts.astype(np.float32), pages.astype(np.int64)
            for n, term in enumerate(terms):
                for row, stemmers in askers[term].items():
                    ours: slice | Array = slice(starts[n], starts[n + 1])
                    if len(stemmers) < len(index.stemmers):
                        is_ours = np.isin(index.page_stemmers[pages[ours]], stemmers, kind="table")
                        ours = starts[n] + np.flatnonzero(is_ours)
                    has[row][pages[ours]] = True
                    weights[row][pages[ours]] += weighted[ours]
    return Uses(has, weights)


class PageKeywords:
    """Tells which words are worth looking up, without reading any postings."""

    def __init__(self, index: Index) -> None:
        if not index.has(KEYWORDS):
            raise NotBuiltError("keywords", "--also keywords")
        rows = index.read(KEYWORDS.only("words", "weights"))
        flat, self._offsets = flatten(rows["words"])
        self._word, words = encode(flat)
        self._weights = numbers(flatten(rows["weights"])[0])
        self.words: pa.Array = words
        self.pages: Array = np.bincount(self._word, minlength=len(words))
        """Of how many pages each word is a keyword."""
        self.totals: Array = np.bincount(self._word, self._weights, len(words))

    def shared_with(self, pages: Array, weights: Array, trust: Array) -> tuple[Array, Array, Array]:
        """The keywords of some pages: their numbers, pages, and weighted support times trust."""
        sizes = self._offsets[pages + 1] - self._offsets[pages]
        cells = ranges(self._offsets[pages], sizes)
        least = np.minimum(self._weights[cells], np.repeat(weights, sizes))
        counts = np.bincount(word := self._word[cells])
        found = np.flatnonzero(counts)
        return found, counts[found], np.bincount(word, least * np.repeat(trust, sizes))[found]
