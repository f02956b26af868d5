"""Lists of impacts, laid out so that a range of pages can be bounded and scored by itself."""

import numpy as np

from webmill.kernel import Array, kernel

RANGE_BITS = 4
RANGE = 1 << RANGE_BITS  # one cache line of impacts


class Lists:
    """List n has the ranges first_ranges[n] up to first_ranges[n + 1]. List 0 is empty.

    Range r is of the pages from range_numbers[r] * RANGE on. It has a bit in range_masks[r] for
    each of them that is in the list, and their impacts from impacts[first_postings[r]] on.

    A list with as many pages as there are ranges is dense: it has every range, and an impact for
    every page, so that a range is found by arithmetic and added with vector instructions.
    """

    def __init__(self, page_count: int) -> None:
        self.page_ranges = (page_count >> RANGE_BITS) + 1
        self.used = (1, 0, 0)
        """The lists, ranges and postings. Setting it back forgets those that came later."""
        self.df: Array = np.zeros(2)
        """The pages of each list, before any pruning."""
        kinds = (np.int64, np.uint32, np.float32, np.uint16, np.int64, np.float32)
        self.arrays: tuple[Array, ...] = tuple(np.zeros(2, kind) for kind in kinds)
        """first_ranges, range_numbers, range_maxima, range_masks, first_postings and impacts."""

    def append(self, starts: Array, pages: Array, impacts: Array, df: Array) -> int:
        """Add lists, and return the number of the first."""
        first, ranges, postings = self.used
        dense = int(np.count_nonzero(starts[1:] - starts[:-1] >= self.page_ranges))
        ranges, postings = ranges + len(pages) + 1, postings + len(pages)
        room = (first + len(starts), *[ranges] * 4, postings + dense * self.page_ranges * RANGE)
        self.arrays = tuple(map(_with_room, self.arrays, room))
        self.df = _with_room(self.df, first + len(df))
        self.df[first : first + len(df)] = df
        self.used = _append(starts, pages, impacts, self.page_ranges, *self.used, *self.arrays)
        return first

    def impact(self, number: int, page: int) -> float:
        """0 if the list lacks the page."""
        first_ranges, numbers, _, masks, first_postings, impacts = self.arrays
        first, end = first_ranges[number : number + 2]
        entry, place = first + numbers[first:end].searchsorted(page >> RANGE_BITS), page % RANGE
        if entry == end or numbers[entry] != page >> RANGE_BITS or not masks[entry] >> place & 1:
            return 0.0
        before = (int(masks[entry]) & (1 << place) - 1).bit_count()
        is_dense = end - first == self.page_ranges
        return float(impacts[first_postings[entry] + (place if is_dense else before)])


def _with_room(array: Array, size: int) -> Array:
    if len(array) >= size:
        return array
    larger = np.empty(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _append(
    starts: Array,
    pages: Array,
    given: Array,
    page_ranges: int,
    count: int,
    ranges: int,
    postings: int,
    first_ranges: Array,
    numbers: Array,
    maxima: Array,
    masks: Array,
    first_postings: Array,
    impacts: Array,
) -> tuple[int, int, int]:
    for n in range(starts.size - 1):
        is_dense = starts[n + 1] - starts[n] >= page_ranges
        if is_dense:
            impacts[postings : postings + page_ranges * RANGE] = 0
            for r in range(page_ranges):
                numbers[ranges + r], maxima[ranges + r], masks[ranges + r] = r, 0, 0
                first_postings[ranges + r] = postings + r * RANGE
        for i in range(starts[n], starts[n + 1]):
            number = pages[i] >> RANGE_BITS
            if is_dense:
                entry, impacts[postings + pages[i]] = ranges + number, given[i]
            else:
                if i == starts[n] or number != numbers[ranges - 1]:
                    numbers[ranges], maxima[ranges], masks[ranges] = number, 0, 0
                    first_postings[ranges], ranges = postings, ranges + 1
                entry, impacts[postings], postings = ranges - 1, given[i], postings + 1
            maxima[entry] = max(maxima[entry], given[i])
            masks[entry] |= 1 << (pages[i] % RANGE)
        if is_dense:
            ranges, postings = ranges + page_ranges, postings + page_ranges * RANGE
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
