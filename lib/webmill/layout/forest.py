"""The boxes of many pages in one array, so that each step handles all of them at once."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, buffers, encode, first_rows, group_into_lists, offsets_of, owners
from webmill.html.boxes import BOX
from webmill.kernel import Array
from webmill.layout.trees import parents_and_ends


class Forest:
    """A box is known by its row, and a page by its place in the column. Only leaves have text."""

    def __init__(self, outlines: Column) -> None:
        data, bounds = buffers(outlines)
        self.boxes = data[bounds[0] : bounds[-1]].view(BOX)
        self.page_offsets = (bounds - bounds[0]) // BOX.itemsize
        self.pages = owners(self.page_offsets)
        self.sizes = self.boxes["size"].astype(np.int64)
        self.depths = self.boxes["depth"].copy()
        self.parents, self.ends = parents_and_ends(self.depths)

    @cached_property
    def starts(self) -> Array:
        """Where each box's text starts, if the pages' texts follow one another."""
        return offsets_of(self.sizes)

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

    def pages_with(self, keys: Array, counted: Array | None = None) -> Array:
        """For each box, how many of the counted pages have a box with its key."""
        codes = encode(pa.array(np.ascontiguousarray(keys)))[0]
        once = first_rows(self.pages << 32 | codes)
        return np.bincount(codes[once], None if counted is None else counted[once])[codes]

    def under(self, chosen: Array) -> Array:
        """Which boxes are chosen, or lie in one that is."""
        return np.asarray(np.maximum.accumulate(self.ends * chosen) > np.arange(len(chosen)))

    def outermost(self, chosen: Array) -> Array:
        """For each box, the row of the highest chosen box at or above it, or -1."""
        inside = self.under(chosen)
        is_top = chosen & ~(inside[self.parents] & (self.parents >= 0))
        return np.where(inside, np.maximum.accumulate(np.arange(len(chosen)) * is_top), -1)
