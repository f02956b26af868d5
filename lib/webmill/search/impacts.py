"""Keep decoded postings in memory as impacts: what a term adds to the score of each page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.kernel import Array, kernel
from webmill.search.index import Index, Postings
from webmill.search.models import Model
from webmill.table import STRING

RANGE_BITS = 5  # pages are bounded and scored 32 at a time
MAX_POSTINGS = 1 << 26  # about 0.5 GB; past this, a search starts by forgetting them
DECODED_AT_ONCE = 1 << 21


class Lists(NamedTuple):
    """Term t has the ranges first_ranges[t] to first_ranges[t + 1]. Range r is of the pages from
    range_numbers[r] << RANGE_BITS on, and has the postings first_postings[r] to the next."""

    first_ranges: Array
    range_numbers: Array
    range_maxima: Array
    first_postings: Array
    places: Array
    """Each posting's page, within its range."""
    impacts: Array


class Impacts:
    def __init__(self, index: Index, model: Model) -> None:
        self._index, self._model = index, model
        self._forget()

    def numbers_of(self, terms: Sequence[str]) -> Array:
        """Each term's number in `lists`, reading those that are not there. -1 is in no page."""
        if not self._has_all and (missing := set(terms).difference(self._numbers)):
            if self._sizes[2] > MAX_POSTINGS:
                self._forget()
                missing = set(terms)
            self._numbers |= dict.fromkeys(missing, -1)
            self._read(missing)
        return np.array([self._numbers.get(term, -1) for term in terms], np.int64)

    def read_all(self) -> None:
        self._forget()
        self._read(None)
        self._has_all = True

    def _forget(self) -> None:
        self._numbers: dict[str, int] = {}
        self._has_all = False
        self._sizes = (0, 0, 0)  # terms, ranges and postings in use
        kinds = (np.int64, np.uint32, np.float32, np.int64, np.uint8, np.float32)
        self.lists = Lists(*(np.zeros(1, kind) for kind in kinds))

    def _read(self, terms: set[str] | None) -> None:
        coded = [self._index.coded_postings(table, terms) for table in self._model.tables]
        found = pc.unique(
            pa.chunked_array([chunk for rows in coded for chunk in rows["term"].chunks], STRING)
        )
        first_number = self._sizes[0]
        for postings in self._decode(coded, found):
            self._append(postings)
        self._numbers.update(
            zip(found.to_pylist(), range(first_number, self._sizes[0]), strict=True)
        )

    def _decode(self, coded: list[pa.Table], terms: pa.Array) -> Iterator[list[Postings]]:
        """Decode a run of terms at a time, from each table."""
        ordered, total_df = [], np.zeros(len(terms))
        for rows in coded:
            codes = numbers(pc.index_in(rows["term"], terms))
            order = np.argsort(codes, kind="stable")
            ordered.append((rows.take(order), codes[order]))
            total_df += np.bincount(codes, numbers(rows["df"]), len(terms))
        firsts = np.flatnonzero(np.diff(np.cumsum(total_df) // DECODED_AT_ONCE, prepend=-1))
        for first, end in pairwise([*firsts.tolist(), len(terms)]):
            runs = [
                (rows, codes, slice(*np.searchsorted(codes, [first, end])))
                for rows, codes in ordered
            ]
            yield [
                self._index.decode(rows[run], codes[run] - first, end - first)
                for rows, codes, run in runs
            ]

    def _append(self, postings: list[Postings]) -> None:
        model, (terms, ranges, count) = self._model, self._sizes
        weighted = [(p.starts, p.pages, _weigh(p.pages, p.counts, model.scales)) for p in postings]
        starts, pages, frequencies = (
            weighted[0] if len(weighted) == 1 else _merge(*weighted[0], *weighted[1])
        )
        needed = (terms + len(starts), *[ranges + len(pages) + 1] * 3, *[count + len(pages)] * 2)
        self.lists = Lists(
            *(_with_room(array, size) for array, size in zip(self.lists, needed, strict=True))
        )
        self._sizes = _append(
            starts, pages, frequencies, model.boosts, model.k1, *self._sizes, *self.lists
        )


def _with_room(array: Array, size: int) -> Array:
    return (
        array
        if len(array) >= size
        else np.concatenate([array, np.zeros(max(size, len(array)), array.dtype)])
    )


@kernel
def _weigh(pages: Array, counts: Array, scales: Array) -> Array:
    frequencies = np.zeros(pages.size)
    for field in range(len(counts)):
        for i in range(pages.size):
            if counts[field, i]:
                frequencies[i] += counts[field, i] * scales[field, pages[i]]
    return frequencies


@kernel
def _merge(
    starts: Array,
    pages: Array,
    values: Array,
    other_starts: Array,
    other_pages: Array,
    other_values: Array,
) -> tuple[Array, Array, Array]:
    """Unite two sets of lists term by term, adding the values of a page that is in both."""
    all_starts = np.zeros(starts.size, np.int64)
    all_pages = np.empty(pages.size + other_pages.size, np.uint32)
    sums, size, i, j = np.zeros(all_pages.size), 0, 0, 0
    for term in range(1, starts.size):
        while i < starts[term] or j < other_starts[term]:
            page = pages[i] if i < starts[term] else 1 << 32
            other_page = other_pages[j] if j < other_starts[term] else 1 << 32
            all_pages[size] = min(page, other_page)
            if page <= other_page:
                sums[size] += values[i]
                i += 1
            if other_page <= page:
                sums[size] += other_values[j]
                j += 1
            size += 1
        all_starts[term] = size
    return all_starts, all_pages[:size], sums[:size]


@kernel
def _append(
    starts: Array,
    pages: Array,
    frequencies: Array,
    boosts: Array,
    k1: float,
    terms: int,
    ranges: int,
    count: int,
    first_ranges: Array,
    range_numbers: Array,
    range_maxima: Array,
    first_postings: Array,
    places: Array,
    impacts: Array,
) -> tuple[int, int, int]:
    for term in range(starts.size - 1):
        df = starts[term + 1] - starts[term]
        weight = np.log(1 + (boosts.size - df + 0.5) / (df + 0.5)) * (k1 + 1)
        current = -1
        for i in range(starts[term], starts[term + 1]):
            if pages[i] >> RANGE_BITS != current:
                current = pages[i] >> RANGE_BITS
                range_numbers[ranges], range_maxima[ranges] = current, 0
                ranges += 1
            places[count] = pages[i] & (1 << RANGE_BITS) - 1
            impacts[count] = weight * frequencies[i] / (frequencies[i] + k1) * boosts[pages[i]]
            range_maxima[ranges - 1] = max(range_maxima[ranges - 1], impacts[count])
            count += 1
            first_postings[ranges] = count
        terms += 1
        first_ranges[terms] = ranges
    return terms, ranges, count
