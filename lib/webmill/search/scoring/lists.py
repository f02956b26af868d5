"""Lists of impacts, laid out so that a range of pages can be bounded and scored by itself."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from webmill.kernel import Array, count_ones, kernel, signed, trailing_zeros

RANGE_BITS = 4
RANGE = 1 << RANGE_BITS  # one cache line of impacts
RANGE_BYTES, IMPACT_BYTES = 18, 4
MOST_SPARE = 1 << 27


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

    @property
    def used_bytes(self) -> int:
        _, ranges, postings = self.used
        return ranges * RANGE_BYTES + postings * IMPACT_BYTES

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

    def united(self, rows: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """Given rows of lists that share no page, rows in which the sparse ones have become one."""
        numbers, first_ranges = padded(rows), self.arrays[0]
        sizes = first_ranges[numbers + 1] - first_ranges[numbers]
        is_sparse = (sizes < self.page_ranges) & (numbers > 0)
        is_sparse &= is_sparse.sum(axis=1, keepdims=True) > 1
        kept = numbers * ~is_sparse
        if len(ours := is_sparse.any(axis=1).nonzero()[0]):
            sparse = (numbers * is_sparse)[ours]
            df = self.df[sparse].sum(axis=1)
            first = self.append(*_unite(sparse, self.page_ranges, self.arrays), df)
            kept[ours, is_sparse[ours].argmax(axis=1)] = first + np.arange(len(ours))
        return [tuple(sorted(filter(None, row), reverse=True)) for row in kept.tolist()]

    def df_of(self, rows: Sequence[tuple[int, ...]]) -> Array:
        return np.asarray(self.df[padded(rows)].sum(axis=1))

    def postings(self, row: tuple[int, ...]) -> tuple[Array, Array]:
        """Copies of the pages of some lists, one list after another, and of their impacts."""
        first_ranges, numbers, _, masks, first_postings, impacts = self.arrays
        all_pages, all_impacts = [numbers[:0]], [impacts[:0]]
        for number in row:
            first, end = first_ranges[number : number + 2]
            bits = np.unpackbits(masks[first:end].view(np.uint8), bitorder="little")
            places = bits.view(bool).nonzero()[0]
            ours = impacts[first_postings[first] if end > first else 0 :]
            if end - first == self.page_ranges:
                all_pages.append(places)
                all_impacts.append(ours[places])
            else:
                all_pages.append(numbers[first:end][places >> RANGE_BITS] * RANGE + places % RANGE)
                all_impacts.append(ours[: len(places)])
        return np.concatenate(all_pages, dtype=np.int64), np.concatenate(all_impacts)


def padded(rows: Sequence[tuple[int, ...]]) -> Array:
    """Fill the rows up with list 0, which is empty."""
    columns = list(zip_longest(*rows, fillvalue=0)) or [(0,) * len(rows)]
    return np.array(columns, np.int64).T.copy()


def with_room(array: Array, size: int) -> Array:
    """It grows fourfold, since a move is slow and room that is not yet used costs no memory."""
    if len(array) >= size:
        return array
    larger = np.empty(max(size, min(4 * len(array), size + MOST_SPARE)), array.dtype)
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
            for i in range(postings, postings + page_ranges * RANGE):
                impacts[i] = 0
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
