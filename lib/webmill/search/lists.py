"""Lists of impacts, laid out so that a range of pages can be bounded and scored by itself."""

import numpy as np

from webmill.kernel import Array, kernel

RANGE_BITS = 4
RANGE = 1 << RANGE_BITS


class Lists:
    """List n has the ranges first_ranges[n] up to first_ranges[n + 1].

    Range r is of the pages from range_numbers[r] * RANGE on, and has the postings first_postings[r]
    up to first_postings[r + 1]. A posting is a page's place in its range, and an impact.
    """

    def __init__(self) -> None:
        self.count, self.range_count, self.posting_count = 1, 0, 0
        kinds = (np.int64, np.uint32, np.float32, np.int64, np.uint8, np.float32)
        self.arrays: tuple[Array, ...] = tuple(np.zeros(2, kind) for kind in kinds)
        """first_ranges, range_numbers, range_maxima, first_postings, places and impacts."""

    def sizes(self, lists: Array) -> Array:
        first_ranges, first_postings = self.arrays[0], self.arrays[3]
        return np.asarray(
            first_postings[first_ranges[lists + 1]] - first_postings[first_ranges[lists]]
        )

    def append(self, starts: Array, pages: Array, impacts: Array) -> None:
        used = (self.count, self.range_count, self.posting_count)
        lists, ranges, postings = np.add(used, (len(starts), len(pages) + 1, len(pages)))
        needed = (lists, ranges, ranges, ranges, postings, postings)
        self.arrays = tuple(map(_with_room, self.arrays, needed))
        self.count, self.range_count, self.posting_count = _append(
            starts, pages, impacts, *used, *self.arrays
        )


def _with_room(array: Array, size: int) -> Array:
    if len(array) >= size:
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _append(
    starts: Array,
    pages: Array,
    given: Array,
    count: int,
    ranges: int,
    postings: int,
    first_ranges: Array,
    range_numbers: Array,
    range_maxima: Array,
    first_postings: Array,
    places: Array,
    impacts: Array,
) -> tuple[int, int, int]:
    for n in range(starts.size - 1):
        current = -1
        for i in range(starts[n], starts[n + 1]):
            if pages[i] >> RANGE_BITS != current:
                current = pages[i] >> RANGE_BITS
                range_numbers[ranges], range_maxima[ranges] = current, 0
                ranges += 1
            places[postings], impacts[postings] = pages[i] % RANGE, given[i]
            range_maxima[ranges - 1] = max(range_maxima[ranges - 1], given[i])
            postings += 1
            first_postings[ranges] = postings
        count += 1
        first_ranges[count] = ranges
    return count, ranges, postings


@kernel
def weigh(pages: Array, counts: Array, scales: Array) -> Array:
    """Each posting's counts, scaled by field and page, and added up."""
    frequencies = np.zeros(pages.size)
    for field in range(len(counts)):
        for i in range(pages.size):
            if counts[field, i]:
                frequencies[i] += counts[field, i] * scales[field, pages[i]]
    return frequencies


@kernel
def merge(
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
