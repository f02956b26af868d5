"""Lists of impacts, laid out so that a range of pages can be bounded and scored by itself."""

import numpy as np

from webmill.kernel import Array, kernel

RANGE_BITS = 4
RANGE = 1 << RANGE_BITS  # one cache line of impacts
DENSE_SHARE = 1 / 16


class Lists:
    """List n has the ranges first_ranges[n] up to first_ranges[n + 1].

    Range r is of the pages from range_numbers[r] * RANGE on, and has the postings first_postings[r]
    up to first_postings[r + 1]. A posting is a page's place in its range, and an impact.

    A list of many pages is dense: it has every range and every page, with zeros for those that it
    lacks, so that a range is found by arithmetic and added with vector instructions.
    """

    def __init__(self, page_count: int) -> None:
        self.count, self.range_count, self.posting_count = 1, 0, 0
        self.page_ranges = (page_count >> RANGE_BITS) + 1
        self.sizes: Array = np.zeros(1, np.int64)
        """The pages in each list."""
        kinds = (np.int64, np.uint32, np.float32, np.int64, np.uint8, np.float32)
        self.arrays: tuple[Array, ...] = tuple(np.zeros(2, kind) for kind in kinds)
        """first_ranges, range_numbers, range_maxima, first_postings, places and impacts."""

    def append(self, starts: Array, pages: Array, impacts: Array) -> None:
        sizes, used = np.diff(starts), (self.count, self.range_count, self.posting_count)
        is_dense = sizes >= DENSE_SHARE * RANGE * self.page_ranges
        padding = self.page_ranges * int(is_dense.sum())
        lists, ranges, postings = np.add(
            used, (len(starts), len(pages) + padding + 1, len(pages) + padding * RANGE)
        )
        self.sizes = _with_room(self.sizes, lists)
        self.sizes[self.count : lists - 1] = sizes
        self.arrays = tuple(map(_with_room, self.arrays, (lists, *[ranges] * 3, *[postings] * 2)))
        self.count, self.range_count, self.posting_count = _append(
            starts, pages, impacts, is_dense * self.page_ranges, *used, *self.arrays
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
    dense_ranges: Array,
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
        if dense_ranges[n]:
            for i in range(starts[n], starts[n + 1]):
                entry = ranges + (pages[i] >> RANGE_BITS)
                impacts[postings + pages[i]] = given[i]
                range_maxima[entry] = max(range_maxima[entry], given[i])
            for _ in range(dense_ranges[n]):
                ranges, postings = ranges + 1, postings + RANGE
                first_postings[ranges] = postings
        else:
            for i in range(starts[n], starts[n + 1]):
                if i == starts[n] or pages[i] >> RANGE_BITS != range_numbers[ranges - 1]:
                    range_numbers[ranges] = pages[i] >> RANGE_BITS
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
