"""Where terms stand, with all the pages of one table of postings laid end to end.

A term's occurrences are then one ascending array, and a phrase is an intersection of such arrays.
"""

from collections.abc import Collection, Sequence

import numpy as np

from webmill.arrays import offsets_of
from webmill.index.decode import DamagedPostingsError
from webmill.index.tables import POSTINGS
from webmill.kernel import Array, kernel
from webmill.search.index import Index
from webmill.search.phrases import count_by_page, followed_by, near
from webmill.table import Table
from webmill.text.fields import FIELD_COUNT, Field

MAX_OCCURRENCES = 1 << 27  # 0.5 GB; past this, a search starts by forgetting them


class Occurrences:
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
        self._opening_ends = starts[:-1] + index.lengths[self._fields[0]].astype(np.int64)
        self._none = self._starts[:0].copy()
        self._by_term: dict[str, Array] = {}
        self._size, self._has_all = 0, False

    def load(self, terms: Collection[str] | None) -> None:
        """Have these terms, or all, at hand until the next call."""
        if self._has_all:
            return
        if self._size > MAX_OCCURRENCES:
            self._by_term, self._size = {}, 0
        missing = None if terms is None else {term for term in terms if term not in self._by_term}
        if missing == set():
            return
        read = dict.fromkeys(missing or (), self._none)
        for found, [postings] in self._index.postings.read([self._table], missing, True):
            assert postings.places
            offsets, places = postings.places
            laid = np.empty(len(places), self._starts.dtype)
            if (done := _lay_out(postings.pages, offsets, places, self._starts, laid)) >= 0:
                raise DamagedPostingsError(found[postings.starts.searchsorted(done, "right") - 1])
            bounds = offsets[postings.starts].tolist()
            read |= {term: laid[bounds[n] : bounds[n + 1]] for n, term in enumerate(found)}
            self._size += len(laid)
        self._by_term |= read
        self._size += 32 * len(read)  # what an entry itself takes
        self._has_all = terms is None

    def count(self, places: Sequence[tuple[str, ...]], slop: int) -> tuple[Array, Array]:
        """A phrase's pages and counts (fields by pages), given the terms allowed at each place."""
        if slop >= 0:
            distinct = list(dict.fromkeys(places))
            arrays = [self._of(terms) for terms in distinct]
            uses = np.array([places.count(terms) for terms in distinct])
            bounds, widest = offsets_of([*map(len, arrays)]), len(places) - 1 + slop
            found = near(np.concatenate(arrays), bounds, uses, widest, self._starts)
        else:
            arrays = [self._of(terms) for terms in places]
            rarest, *others = sorted(range(len(arrays)), key=lambda place: len(arrays[place]))
            found = arrays[rarest]
            for place in others:
                found = followed_by(found, arrays[place], place - rarest)
        return count_by_page(found, self._starts, self._opening_ends, *self._fields, FIELD_COUNT)

    def has_any(self, terms: tuple[str, ...]) -> bool:
        return any(len(self._by_term.get(term, ())) for term in terms)

    def _of(self, terms: tuple[str, ...]) -> Array:
        if len(terms) == 1:
            return self._by_term.get(terms[0], self._none)
        arrays = [self._by_term.get(term, self._none) for term in terms]
        return np.sort(np.concatenate([self._none, *arrays]))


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
