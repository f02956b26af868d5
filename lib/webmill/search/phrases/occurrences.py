"""Keep where each word stands, as one ascending array. A phrase is an intersection of those."""

from collections.abc import Collection, Iterable

import numpy as np

from webmill.arrays import ranges
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.search.phrases.layout import Layout, lay_out
from webmill.search.scoring.impacts import MAX_WORDS
from webmill.search.scoring.lists import with_room
from webmill.text.analyser import terms_of

MAX_OCCURRENCES = 1 << 27  # 0.5 GB; past this, a search starts by forgetting them
RESERVED = 2 * MAX_OCCURRENCES  # so that they are seldom moved; unused room costs no memory


class Occurrences:
    """The term numbered t stands at laid[bounds[t]:bounds[t + 1]]. Term 0 stands nowhere."""

    laid: Array
    bounds: Array
    _count: int

    def __init__(self, index: Index, layout: Layout, with_anchors: bool) -> None:
        self._index, self._layout, self._with_anchors = index, layout, with_anchors
        self._has_all = False
        self.laid = np.empty(min(int(layout.starts[-1]), RESERVED), layout.starts.dtype)
        self._forget()

    def read_all(self) -> None:
        if not self._has_all:
            self._forget()
            self.laid = with_room(self.laid, int(self._layout.starts[-1]))
            self._read(None)
            self._has_all = True

    def terms_of(self, words: Collection[str]) -> Array:
        """The number of each word's term, as words by stemmers. Earlier numbers may lapse."""
        self._unions.clear()
        if self._has_all:
            self._count = 1 + len(self._numbers)  # only unions have come since
        elif self.bounds[self._count] > MAX_OCCURRENCES or self._count > MAX_WORDS:
            self._forget()
        if len(self._by_word) > MAX_WORDS:
            self._by_word.clear()
        if new := list(set(words).difference(self._by_word)):
            stems = [terms_of(new, stemmer) for stemmer in self._index.stemmers]
            self._read_missing(set().union(*stems))
            numbers = ([self._numbers.get(term, 0) for term in terms] for terms in stems)
            self._by_word.update(zip(new, zip(*numbers, strict=True), strict=True))
        known = [number for word in words for number in self._by_word[word]]
        return np.array(known, np.int64).reshape(len(words), -1)

    def union(self, terms: tuple[str, ...]) -> int:
        """The number of a term that stands wherever one of these does, until `terms_of`."""
        if terms not in self._unions:
            self._read_missing(terms)
            numbers = np.array([self._numbers.get(term, 0) for term in terms], np.int64)
            firsts = self.bounds[numbers]
            positions = np.sort(self.laid[ranges(firsts, self.bounds[numbers + 1] - firsts)])
            self._room_for(np.array([len(positions)]))[:] = positions
            self._unions[terms], self._count = self._count, self._count + 1
        return self._unions[terms]

    def _forget(self) -> None:
        self.bounds, self._count = np.zeros(2, np.int64), 1
        self._numbers: dict[str, int] = {}
        self._unions: dict[tuple[str, ...], int] = {}
        self._by_word: dict[str, tuple[int, ...]] = {}

    def _read_missing(self, terms: Iterable[str]) -> None:
        if not self._has_all and (missing := set(terms).difference(self._numbers)):
            self._read(missing)

    def _read(self, terms: set[str] | None) -> None:
        for postings in self._index.postings.read(terms, self._with_anchors, with_positions=True):
            assert postings.places
            ours = np.arange(len(postings.terms))
            ends = postings.places.offsets[postings.owners.searchsorted(ours, "right")]
            lay_out(postings, self._layout, self._room_for(ends))
            self._numbers.update(zip(postings.terms, (self._count + ours).tolist(), strict=True))
            self._count += len(ours)

    def _room_for(self, ends: Array) -> Array:
        """For the positions of some more terms, which end at these offsets."""
        first, end = self._count, self._count + len(ends)
        self.bounds = with_room(self.bounds, end + 1)
        self.bounds[first + 1 : end + 1] = self.bounds[first] + ends
        self.laid = with_room(self.laid, self.bounds[end])
        return self.laid[self.bounds[first] : self.bounds[end]]
