"""The boxes of many pages in one array, so that each step handles all of them at once."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, buffers, group_into_lists, offsets_of, owners
from webmill.html.boxes import BOX
from webmill.kernel import Array, kernel
from webmill.layout.trees import parents_and_ends


class Boxes:
    """Any boxes, and what can be told of each by itself. Only leaves have text."""

    def __init__(self, boxes: Array) -> None:
        self.boxes, self.sizes = boxes, boxes["size"].astype(np.int64)

    @cached_property
    def is_link(self) -> Array:
        """Which boxes are lines that lie mostly in links."""
        return np.asarray((2 * self.boxes["linked"] >= self.sizes) & (self.sizes > 0))

    @cached_property
    def keys(self) -> Array:
        """For each box, a hash of its tag path and its text."""
        return np.asarray(self.boxes["path"].astype(np.int64) << 32 | self.boxes["words"])

    def has(self, hints: int) -> Array:
        return np.asarray(self.boxes["hints"] & hints != 0)

    def take(self, rows: Array) -> "Boxes":
        return Boxes(self.boxes.take(rows))


class Forest(Boxes):
    """Whole pages. A box is known by its row, and a page by its place in the column."""

    def __init__(self, outlines: Column) -> None:
        boxes, self.page_offsets = boxes_in(outlines)
        super().__init__(boxes)
        self.depths = boxes["depth"].copy()
        self.parents, self.ends = parents_and_ends(self.depths)

    @cached_property
    def pages(self) -> Array:
        return owners(self.page_offsets)

    @cached_property
    def starts(self) -> Array:
        """Where each box's text starts, if the pages' texts follow one another."""
        return offsets_of(self.sizes)

    def within(self, values: Array) -> Array:
        """For each box, the sum of some integers over its subtree."""
        sums = offsets_of(values)
        return np.asarray(sums[self.ends] - sums[:-1])

    def on_page(self, values: Array) -> Array:
        """For each box, their sum over its page."""
        return np.asarray(np.diff(offsets_of(values)[self.page_offsets])[self.pages])

    def before(self, values: Array) -> Array:
        """For each box, their sum over the earlier boxes of its page."""
        sums = offsets_of(values)
        return np.asarray(sums[:-1] - sums[self.page_offsets[self.pages]])

    def by_page(self, values: pa.Array, rows: Array) -> pa.Array:
        """The values of some boxes, whose rows come page by page, as a list for each page."""
        return group_into_lists(values.take(rows), self.pages[rows], len(self.page_offsets) - 1)

    def pages_with(self, codes: Array, counted: Array | bool = True) -> Array:
        """For each box, how many of the counted pages have a box with its code, from `encode`."""
        weights = np.broadcast_to(counted, codes.shape).astype(np.int64)
        return np.asarray(_count_pages(self.pages, codes, weights, codes.max(initial=0) + 1)[codes])

    def under(self, chosen: Array) -> Array:
        """Which boxes are chosen, or lie in one that is."""
        return np.asarray(np.maximum.accumulate(self.ends * chosen) > np.arange(len(chosen)))

    def outermost(self, chosen: Array) -> Array:
        """For each box, the row of the highest chosen box at or above it, or -1."""
        inside = self.under(chosen)
        is_top = chosen & ~(inside[self.parents] & (self.parents >= 0))
        return np.where(inside, np.maximum.accumulate(np.arange(len(chosen)) * is_top), -1)


def boxes_in(outlines: Column) -> tuple[Array, Array]:
    """The boxes of some pages, and the row at which each page starts."""
    data, bounds = buffers(outlines)
    return data[bounds[0] : bounds[-1]].view(BOX), (bounds - bounds[0]) // BOX.itemsize


def first_lines(boxes: Array, page_offsets: Array) -> Array:
    """Each page's first leaf. Its last box is its last line."""
    rows = page_offsets[:-1].copy()
    waiting = np.arange(len(rows))
    while len(waiting := waiting[boxes["size"][rows[waiting]] == 0]):
        rows[waiting] += 1
    return rows


@kernel
def _count_pages(pages: Array, codes: Array, weights: Array, count: int) -> Array:
    sums, counted_up_to = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for row in range(codes.size):
        if counted_up_to[codes[row]] <= pages[row]:
            counted_up_to[codes[row]] = pages[row] + 1
            sums[codes[row]] += weights[row]
    return sums
