"""The boxes of many pages in one array, so that each step handles all of them at once."""

from functools import cached_property

import numpy as np

from webmill.arrays import Column, buffers, offsets_of, owners
from webmill.html.boxes import BOX
from webmill.kernel import Array
from webmill.layout.trees import ends_of, parents_of


class Forest:
    """A box is known by its row, and a page by its place in the column. Only leaves have text."""

    def __init__(self, outlines: Column) -> None:
        data, bounds = buffers(outlines)
        self.boxes = data[bounds[0] : bounds[-1]].view(BOX)
        self.page_offsets = (bounds - bounds[0]) // BOX.itemsize
        self.pages = owners(self.page_offsets)
        self.sizes = self.boxes["size"].astype(np.int64)
        self.depths = self.boxes["depth"].copy()

    @cached_property
    def starts(self) -> Array:
        """Where each box's text starts, if the pages' texts follow one another."""
        return offsets_of(self.sizes)

    @cached_property
    def parents(self) -> Array:
        return parents_of(self.depths)

    @cached_property
    def ends(self) -> Array:
        return ends_of(self.depths)

    @cached_property
    def is_link(self) -> Array:
        """Which boxes are lines that lie mostly in links."""
        return np.asarray((2 * self.boxes["linked"] >= self.sizes) & (self.sizes > 0))

    def has(self, hints: int) -> Array:
        return np.asarray(self.boxes["hints"] & hints != 0)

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

    def outermost(self, chosen: Array) -> Array:
        """For each box, the row of the highest chosen box at or above it, or -1."""
        reach = np.maximum.accumulate(np.where(chosen, self.ends, 0))
        rows = np.arange(len(reach))
        tops = np.maximum.accumulate(np.where(np.diff(reach, prepend=0) > 0, rows, -1))
        return np.where(rows < reach, tops, -1)
