"""Lists of impacts, laid out so that a range of pages can be bounded and scored by itself."""

import numpy as np

from webmill.kernel import Array, count_ones, kernel, signed, trailing_zeros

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
        self.arrays = tuple(map(with_room, self.arrays, room))
        self.df = with_room(self.df, first + len(df))
        self.df[first : first + len(df)] = df
        self.used = _append(starts, pages, impacts, self.page_ranges, *self.used, *self.arrays)
        return first

    def united(self, numbers: Array) -> Array:
        """Given rows of lists that share no page, rows in which the sparse ones have become one.

        A row's lists come first and in descending order, and zeros fill it up.
        """
        first_ranges, df = self.arrays[0], self.df[numbers]
        is_sparse = (first_ranges[numbers + 1] - first_ranges[numbers] < self.page_ranges) & (
            df > 0
        )
        is_sparse &= is_sparse.sum(axis=1, keepdims=True) > 1
        kept = numbers * ((df > 0) & ~is_sparse)
        if len(rows := is_sparse.any(axis=1).nonzero()[0]):
            sparse, df = (numbers * is_sparse)[rows], (df * is_sparse)[rows].sum(axis=1)
            first = self.append(*_unite(sparse, self.page_ranges, self.arrays), df)
            kept[rows, is_sparse[rows].argmax(axis=1)] = first + np.arange(len(rows))
        return -np.sort(-kept, axis=1)[:, : np.count_nonzero(kept, axis=1).max(initial=1)]

    def postings(self, number: int) -> tuple[Array, Array]:
        """The pages of a list, and their impacts."""
        first_ranges, numbers, _, masks, first_postings, impacts = self.arrays
        first, end = first_ranges[number : number + 2]
        places = np.unpackbits(masks[first:end].view(np.uint8), bitorder="little").nonzero()[0]
        pages = numbers[first:end][places >> RANGE_BITS] * RANGE + places % RANGE
        ours = impacts[first_postings[first] :]
        return pages, ours[pages] if end - first == self.page_ranges else ours[: len(pages)]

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


def with_room(array: Array, size: int) -> Array:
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
def _unite(rows: Array, page_ranges: int, lists: tuple[Array, ...]) -> tuple[Array, Array, Array]:
    """The starts, pages and impacts of the union of each row of sparse lists."""
    first_ranges, numbers, _, masks, first_postings, impacts = lists
    size = 0
    for number in rows.ravel():
        for entry in range(first_ranges[number], first_ranges[number + 1]):
            size += count_ones(signed(masks[entry]))
    starts, pages, given = (
        np.zeros(len(rows) + 1, np.int64),
        np.empty(size, np.uint32),
        np.empty(size, np.float32),
    )
    by_page, present = (
        np.empty(page_ranges * RANGE, np.float32),
        np.zeros(page_ranges // 4 + 1, np.int64),
    )
    size = 0
    for row in range(len(rows)):
        for number in rows[row]:
            for entry in range(first_ranges[number], first_ranges[number + 1]):
                mask, posting = signed(masks[entry]), first_postings[entry]
                present[numbers[entry] // 4] |= mask << (numbers[entry] % 4 * RANGE)
                while mask:
                    by_page[numbers[entry] * RANGE + trailing_zeros(mask)] = impacts[posting]
                    mask, posting = mask & (mask - 1), posting + 1
        for word in range(present.size):
            while present[word]:
                pages[size] = word * 4 * RANGE + trailing_zeros(present[word])
                given[size], size = by_page[pages[size]], size + 1
                present[word] &= present[word] - 1
        starts[row + 1] = size
    return starts, pages, given
