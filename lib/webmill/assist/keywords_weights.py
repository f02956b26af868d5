"""Tag-weighted counts: exact ones from the postings, and each page's best from `keywords`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, flatten, numbers, offsets_of, ranges
from webmill.errors import NotBuiltError
from webmill.kernel import Array
from webmill.mining.tables import KEYWORDS
from webmill.search.index import Index
from webmill.search.model import Frequencies, Model, QueryTerms
from webmill.search.searcher import Searcher
from webmill.search.settings import SearchSettings
from webmill.text.fields import TAG_WEIGHTS, Field

TRACE = 2.0**-32  # keeps a page with a word only in a field of no weight, and is rounded away
READ_PAGES = 100_000  # about so many pages' keywords are read for one query
KEPT_SEGMENTS = 32


class TagCounts(Model):
    """A word's impact is its count, weighted by tags whatever the settings say."""

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        super().__init__(index, settings)
        self.scales[:] = [[TAG_WEIGHTS.get(field, TRACE)] for field in Field]
        self.reads_anchors = True

    def impacts(self, postings: Frequencies) -> Array:
        return postings.tf

    def weights(self, terms: QueryTerms) -> Array:
        return terms.uses


class Uses(NamedTuple):
    """A row for each word and page that has it anywhere, as a search would find it."""

    words: Array
    pages: Array
    weights: Array


class WordWeights:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self.index = searcher, searcher.index

    def of(self, words: Sequence[str], is_wanted: Array) -> Uses:
        """In the wanted pages."""
        found = self._searcher.impacts(words, TagCounts)
        pages = np.concatenate([np.zeros(0, int), *(pages for pages, _ in found)])
        weights = np.concatenate([np.zeros(0), *(impacts for _, impacts in found)])
        owners = np.arange(len(words)).repeat([len(pages) for pages, _ in found])
        kept = slice(None) if is_wanted.all() else is_wanted[pages]
        return Uses(owners[kept], pages[kept], np.floor(weights[kept]))


class Shared(NamedTuple):
    """The keywords of some pages."""

    words: pa.Array
    pages: Array
    """Of how many of those pages each is a keyword."""
    support: Array
    """Its weighted support with the query, times the pages' trust."""
    usual_share: Array
    """The share of all the pages read of which it is a keyword."""
    totals: Array
    """Its weights in all those."""
    sampled: int
    """How many of the pages have been read."""


class PageKeywords:
    """Tells which words are worth looking up, without reading any postings."""

    def __init__(self, index: Index) -> None:
        if not index.has(KEYWORDS):
            raise NotBuiltError("keywords", "--also keywords")
        self._index = index
        self._of_segment = lru_cache(KEPT_SEGMENTS)(self._read)
        self._of_segments = lru_cache(1)(lambda ours: _Keywords([*map(self._of_segment, ours)]))

    def shared_with(self, pages: Array, weights: Array, trust: Array) -> Shared:
        """Of a large collection, only the segments with most of these pages are read."""
        firsts = self._index.pages.firsts
        sizes, segments = np.diff(firsts), firsts.searchsorted(pages, "right") - 1
        held = np.bincount(segments, minlength=len(sizes))
        order = np.argsort(-held, kind="stable")
        is_read = np.zeros(len(sizes), bool)
        is_read[order] = offsets_of(sizes[order])[:-1] < READ_PAGES
        keywords, kept = self._of_segments((*np.flatnonzero(is_read),)), is_read[segments]
        rows = pages - firsts[segments] + offsets_of(sizes * is_read)[segments]
        return keywords.shared_with(rows[kept], weights[kept], trust[kept])

    def _read(self, segment: int) -> "_Segment":
        rows = self._index.read(KEYWORDS.only("words", "weights"), segment)
        flat, offsets = flatten(rows["words"])
        return _Segment(*encode(flat), numbers(flatten(rows["weights"])[0]), np.diff(offsets))


class _Segment(NamedTuple):
    codes: Array
    words: pa.Array
    weights: Array
    sizes: Array
    """How many keywords each page has."""


class _Keywords:
    """Those of some segments' pages, numbered as one."""

    def __init__(self, segments: Sequence[_Segment]) -> None:
        codes, spelt, weights, sizes = zip(*segments, strict=True)
        overall, self._words = encode(pa.concat_arrays(spelt))
        starts = offsets_of([*map(len, spelt)])
        self._codes = np.concatenate([overall[starts[n] + ours] for n, ours in enumerate(codes)])
        self._weights, self._offsets = np.concatenate(weights), offsets_of(np.concatenate(sizes))
        self._shares = np.bincount(self._codes) / max(len(self._offsets) - 1, 1)
        self._totals = np.bincount(self._codes, self._weights)

    def shared_with(self, rows: Array, weights: Array, trust: Array) -> Shared:
        sizes = self._offsets[rows + 1] - self._offsets[rows]
        cells = ranges(self._offsets[rows], sizes)
        least = np.minimum(self._weights[cells], weights.repeat(sizes))
        counts = np.bincount(codes := self._codes[cells])
        found = np.flatnonzero(counts)
        support = np.bincount(codes, least * trust.repeat(sizes))[found]
        usual = self._shares[found], self._totals[found]
        return Shared(self._words.take(found), counts[found], support, *usual, len(rows))
