"""Tag-weighted counts: exact ones from the postings, and each page's best from `keywords`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, flatten, numbers, offsets_of, ranges
from webmill.errors import NotBuiltError
from webmill.index.tables import ANCHOR_POSTINGS, POSTINGS, SEGMENTS
from webmill.kernel import Array
from webmill.mining.tables import KEYWORDS
from webmill.search.index import Index
from webmill.text.analyser import terms_of
from webmill.text.fields import TAG_WEIGHTS, Field

FIELD_WEIGHTS = np.array([TAG_WEIGHTS.get(field, 0) for field in Field], np.uint32)
TABLES = (POSTINGS, ANCHOR_POSTINGS)


class _Lists(NamedTuple):
    starts: Array
    pages: Array
    weights: Array


class Uses(NamedTuple):
    """Both are words by pages."""

    has: Array
    """Anywhere, as a search would find it."""
    weights: Array


class WordWeights:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._kept: dict[str, tuple[list[_Lists], int]] = {}

    def keep(self, words: Sequence[str]) -> None:
        """Decode these words' postings now, and once for all."""
        stems = (terms_of(words, stemmer) for stemmer in self.index.stemmers)
        self._kept = self._read(set().union(*stems))

    def of(self, words: Sequence[str]) -> Uses:
        """A page is asked for the stem that the word has in the page's language."""
        index, shape = self.index, (len(words), self.index.page_count)
        has, weights = np.zeros(shape, bool), np.zeros(shape, np.float32)
        askers: dict[tuple[int, str], list[int]] = {}
        for stemmer, name in enumerate(index.stemmers):
            for asked in enumerate(terms_of(words, name)):
                askers.setdefault(asked, []).append(stemmer)
        fresh = self._read({term for _, term in askers if term not in self._kept})
        for (row, term), stemmers in askers.items():
            tables, n = self._kept.get(term) or fresh.get(term, ([], 0))
            for starts, all_pages, all_weights in tables:
                ours = slice(starts[n], starts[n + 1])
                pages, weighted = all_pages[ours].astype(np.intp), all_weights[ours]
                if len(stemmers) < len(index.stemmers):
                    is_asked = np.bincount(stemmers, minlength=len(index.stemmers)) > 0
                    kept = is_asked[index.page_stemmers[pages]]
                    pages, weighted = pages[kept], weighted[kept]
                has[row][pages] = True
                np.add.at(weights[row], pages, weighted)
        return Uses(has, weights)

    def _read(self, terms: set[str]) -> dict[str, tuple[list[_Lists], int]]:
        """For each term that exists, its number in some lists of the text and of the anchors."""
        found: dict[str, tuple[list[_Lists], int]] = {}
        for run, tables in self.index.postings.read(TABLES, terms) if terms else ():
            lists = [
                _Lists(
                    starts, pages, np.einsum("f,fp->p", FIELD_WEIGHTS, counts).astype(np.float32)
                )
                for starts, pages, counts, *_ in tables
            ]
            found |= {term: (lists, n) for n, term in enumerate(run)}
        return found


class PageKeywords:
    """Tells which words are worth looking up, without reading any postings."""

    def __init__(self, index: Index) -> None:
        if not index.has(KEYWORDS):
            raise NotBuiltError("keywords", "--also keywords")
        # A segment at a time: spelt out, the keywords of a million pages take gigabytes.
        segments = [_numbered(index, segment) for segment in range(index.rows(SEGMENTS))]
        codes, spelt, weights, sizes = zip(*segments, strict=True)
        overall, words = encode(pa.concat_arrays(spelt))
        self.words: pa.Array = words
        self.pages: Array = np.zeros(len(words), np.int64)
        """Of how many pages each word is a keyword."""
        self.totals: Array = np.zeros(len(words))
        for ours, its_weights, start in zip(
            codes, weights, offsets_of(list(map(len, spelt))), strict=False
        ):
            ours[:] = overall[start + ours]
            self.pages += np.bincount(ours, minlength=len(words))
            self.totals += np.bincount(ours, its_weights, len(words))
        self._word, self._weights = np.concatenate(codes), np.concatenate(weights)
        self._offsets = offsets_of(np.concatenate(sizes))

    def shared_with(self, pages: Array, weights: Array, trust: Array) -> tuple[Array, Array, Array]:
        """The keywords of some pages: their numbers, pages, and weighted support times trust."""
        sizes = self._offsets[pages + 1] - self._offsets[pages]
        cells = ranges(self._offsets[pages], sizes)
        least = np.minimum(self._weights[cells], np.repeat(weights, sizes))
        counts = np.bincount(word := self._word[cells])
        found = np.flatnonzero(counts)
        return found, counts[found], np.bincount(word, least * np.repeat(trust, sizes))[found]


def _numbered(index: Index, segment: int) -> tuple[Array, pa.Array, Array, Array]:
    """A segment's keywords as numbers, their words and weights, and how many each page has."""
    rows = index.read(KEYWORDS.only("words", "weights"), segment)
    flat, offsets = flatten(rows["words"])
    return *encode(flat), numbers(flatten(rows["weights"])[0]), np.diff(offsets)
