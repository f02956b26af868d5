"""Where terms stand, with all the pages of one table of postings laid end to end.

A term's occurrences are then one ascending array, and a phrase is an intersection of such arrays.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat

import numpy as np

from webmill.arrays import offsets_of, ranges
from webmill.index.decode import DamagedPostingsError
from webmill.index.tables import POSTINGS
from webmill.kernel import Array, kernel
from webmill.search.clauses import Phrase
from webmill.search.impacts import MAX_WORDS
from webmill.search.index import Index
from webmill.search.lists import with_room
from webmill.search.phrases import OPENING, PAGE, PHRASE, REST, count_phrases
from webmill.table import Table
from webmill.text.analyser import terms_of
from webmill.text.fields import FIELD_COUNT, Field

MAX_OCCURRENCES = 1 << 27  # 0.5 GB; past this, a search starts by forgetting them

Expand = Callable[[str], list[tuple[str, ...]]]
"""Gives the terms of a prefix, for each stemmer."""


class Occurrences:
    _laid: Array

    def __init__(self, index: Index, table: Table) -> None:
        self._index, self._table = index, table
        # A page has an opening field and then the rest. Each title, path and link is followed by
        # an unused position, and so is the page.
        if table is POSTINGS:
            self._fields, sizes = (Field.TITLE.value, Field.MAIN.value), index.text_lengths + 2
        else:
            self._fields = (Field.URL.value, Field.ANCHOR.value)
            sizes = index.lengths[Field.URL] + 2 * index.lengths[Field.ANCHOR] + 2
        starts = offsets_of(sizes.astype(np.int64))
        self._starts = starts.astype(np.uint32 if starts[-1] < 1 << 32 else np.int64)
        spans = np.tile([starts[-1], 0], (len(index.stemmers), 1))
        np.minimum.at(spans[:, 0], index.page_stemmers, starts[:-1])
        np.maximum.at(spans[:, 1], index.page_stemmers, starts[1:])
        opening_ends = starts[:-1] + index.lengths[self._fields[0]].astype(np.int64)
        self._layout = self._starts, opening_ends, index.page_stemmers, spans
        self._has_all = False
        self._forget()

    def read_all(self) -> None:
        if not self._has_all:
            self._forget()
            self._laid = with_room(self._laid, int(self._starts[-1]))
            self._read(None)
            self._has_all = True

    def count(self, phrases: Sequence[Phrase], expand: Expand) -> tuple[Array, Array, Array]:
        """For each phrase and page that has it: the phrase's number, the page, counts by field."""
        is_full = self._bounds[self._count] > MAX_OCCURRENCES and not self._has_all
        if is_full or len(self._by_word) > MAX_WORDS:
            self._has_all = False
            self._forget()
        words = [word for phrase in phrases for word in phrase.words]
        if new := list(set(words).difference(self._by_word)):
            stems = [terms_of(new, stemmer) for stemmer in self._index.stemmers]
            self._read_missing(chain(*stems))
            numbers = [map(self._numbers.get, terms, repeat(0)) for terms in stems]
            self._by_word.update(zip(new, np.array([*map(list, numbers)]).T.copy(), strict=True))
        terms = np.concatenate([*map(self._by_word.__getitem__, words)]).reshape(len(words), -1)
        starts = offsets_of([len(phrase.words) for phrase in phrases])
        for n, phrase in enumerate(phrases):
            if phrase.ends_in_prefix:
                terms[starts[n + 1] - 1] = [*map(self._union, expand(phrase.words[-1]))]
        slops = np.array([phrase.slop for phrase in phrases])
        found = count_phrases(starts, terms, slops, self._laid, self._bounds, self._layout)
        rows = found.reshape(-1, 4).T
        counts = np.zeros((FIELD_COUNT, rows.shape[1]), np.uint32)
        counts[self._fields[0]], counts[self._fields[1]] = rows[OPENING], rows[REST]
        return rows[PHRASE], rows[PAGE], counts

    def _forget(self) -> None:
        """Term t stands at laid[bounds[t]:bounds[t + 1]]. Term 0 stands nowhere."""
        self._laid = self._starts[:0].copy()
        self._bounds, self._count = np.zeros(2, np.int64), 1
        self._numbers: dict[str | tuple[str, ...], int] = {}
        self._by_word: dict[str, Array] = {}

    def _read_missing(self, terms: Iterable[str]) -> None:
        if not self._has_all and (missing := set(terms).difference(self._numbers)):
            self._read(missing)

    def _read(self, terms: set[str] | None) -> None:
        for found, [postings] in self._index.postings.read([self._table], terms, True):
            assert postings.places
            offsets, places = postings.places
            ends, first = offsets[postings.starts[1:]], self._count
            room = self._reserve(ends)
            if (done := _lay_out(postings.pages, offsets, places, self._starts, room)) >= 0:
                raise DamagedPostingsError(found[postings.starts.searchsorted(done, "right") - 1])
            numbers = np.arange(first, self._count) * (np.diff(ends, prepend=0) > 0)
            self._numbers.update(zip(found, numbers.tolist(), strict=True))

    def _union(self, terms: tuple[str, ...]) -> int:
        """A term that stands wherever one of these does."""
        if terms not in self._numbers:
            self._read_missing(terms)
            numbers = np.array([self._numbers.get(term, 0) for term in terms], np.int64)
            firsts = self._bounds[numbers]
            places = np.sort(self._laid[ranges(firsts, self._bounds[numbers + 1] - firsts)])
            self._reserve(np.array([len(places)]))[:] = places
            self._numbers[terms] = self._count - 1 if len(places) else 0
        return self._numbers[terms]

    def _reserve(self, ends: Array) -> Array:
        """Add terms whose occurrences end at these offsets, and return the room for them."""
        first, self._count = self._count, self._count + len(ends)
        self._bounds = with_room(self._bounds, self._count + 1)
        self._bounds[first + 1 : self._count + 1] = self._bounds[first] + ends
        self._laid = with_room(self._laid, self._bounds[self._count])
        return self._laid[self._bounds[first] : self._bounds[self._count]]


@kernel
def _lay_out(pages: Array, offsets: Array, places: Array, starts: Array, laid: Array) -> int:
    """Return the first posting with a position beyond its page's end, or -1."""
    for posting in range(pages.size):
        start, end = starts[pages[posting]], starts[pages[posting] + 1]
        for i in range(np.uint64(offsets[posting]), np.uint64(offsets[posting + 1])):
            if places[i] >= end - start:
                return posting
            laid[i] = start + places[i]
    return -1
