"""Baskets as numbers, laid out for counting."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, numbers, offsets_of
from webmill.dictionary import Dictionary
from webmill.kernel import Array, kernel, trailing_zeros


@dataclass(frozen=True)
class Baskets:
    """Basket b holds items[offsets[b]:offsets[b + 1]], distinct and ascending.

    Bit b of bitmaps[item] says the same.
    """

    offsets: Array
    items: Array
    bitmaps: Array

    @classmethod
    def from_numbers(cls, items: Array, offsets: Array, item_count: int) -> Self:
        """Items below 0 are left out, and repeats within a basket count once."""
        bitmaps = np.zeros((item_count, (len(offsets) + 62) // 64), np.uint64)
        return cls(*_arrange(items, offsets, bitmaps), bitmaps)


def lay_out(baskets: Column, min_count: int) -> tuple[Baskets, pa.Table]:
    """The baskets as numbers, and the frequent items that those stand for."""
    coded = CodedBaskets(baskets)
    items = frequent_items(coded.count(), min_count)
    return Baskets.from_numbers(*coded.among(items["term"]), len(items)), items


def frequent_items(counted: pa.Table, min_count: int) -> pa.Table:
    """The rarest come first, so that they lead the sets and few baskets share each prefix."""
    frequent = counted.filter(pc.field("support") >= min_count)
    return frequent.sort_by([("support", "ascending"), ("term", "ascending")])


class CodedBaskets:
    """Lists of terms, each of which is looked up only once."""

    def __init__(self, baskets: Column) -> None:
        self._terms = Dictionary()
        self._codes = self._terms.add(pc.list_flatten(baskets))
        self._offsets = offsets_of(numbers(pc.list_value_length(baskets).fill_null(0)))

    def count(self) -> pa.Table:
        """In how many baskets each term is: a table of term and support."""
        terms = self._terms.strings
        supports = _count(self._codes, self._offsets, len(terms))
        return pa.table({"term": terms, "support": supports}).filter(pc.field("term") != "")

    def among(self, items: Column) -> tuple[Array, Array]:
        """The rows of the terms that are items, and the offsets of the baskets among those."""
        rows = numbers(pc.index_in(self._terms.strings, items).fill_null(-1))
        return _renumber(self._codes, self._offsets, rows)


@kernel
def _count(codes: Array, offsets: Array, code_count: int) -> Array:
    supports, last_basket = np.zeros(code_count, np.int64), np.full(code_count, -1, np.int64)
    for basket in range(offsets.size - 1):
        for at in range(offsets[basket], offsets[basket + 1]):
            supports[codes[at]] += last_basket[codes[at]] != basket
            last_basket[codes[at]] = basket
    return supports


@kernel
def _renumber(codes: Array, offsets: Array, rows: Array) -> tuple[Array, Array]:
    kept, ends, size = np.empty(codes.size, np.int32), np.zeros(offsets.size, np.int64), 0
    for basket in range(offsets.size - 1):
        for at in range(offsets[basket], offsets[basket + 1]):
            kept[size] = rows[codes[at]]
            size += kept[size] >= 0
        ends[basket + 1] = size
    return kept[:size], ends


@kernel
def _arrange(given: Array, given_offsets: Array, bitmaps: Array) -> tuple[Array, Array]:
    """Fill the bitmaps. Reading them back item by item sorts every basket."""
    ends = np.zeros(given_offsets.size + 1, np.int64)
    for basket in range(given_offsets.size - 1):
        word, bit = basket >> 6, np.uint64(1) << np.uint64(basket & 63)
        ends[basket + 2] = ends[basket + 1]
        for at in range(given_offsets[basket], given_offsets[basket + 1]):
            if given[at] >= 0 and not bitmaps[given[at], word] & bit:
                bitmaps[given[at], word] |= bit
                ends[basket + 2] += 1
    cursors, items = ends[1:], np.empty(ends[-1], np.uint32)
    for item in range(len(bitmaps)):
        for word in range(bitmaps.shape[1]):
            bits = bitmaps[item, word]
            while bits:
                basket = 64 * word + trailing_zeros(bits)
                items[cursors[basket]] = item
                cursors[basket] += 1
                bits &= bits - np.uint64(1)
    return ends[:-1], items
