"""Baskets as numbers, laid out for counting."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, flatten, numbers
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


def count_items(baskets: Column) -> pa.Table:
    """In how many baskets each term is: a table of term and support."""
    terms, offsets = flatten(baskets)
    codes, distinct = encode(terms.fill_null(""))
    counted = pa.table({"term": distinct, "support": _count(codes, offsets, len(distinct))})
    return counted.filter(pc.field("term") != "")


def frequent_items(counted: pa.Table, min_count: int) -> pa.Table:
    """The rarest come first, so that they lead the sets and few baskets share each prefix."""
    frequent = counted.filter(pc.field("support") >= min_count)
    return frequent.sort_by([("support", "ascending"), ("term", "ascending")])


def number_items(baskets: Column, items: Column) -> tuple[Array, Array]:
    """Each term's row among the items, or -1, and the offsets of the baskets."""
    terms, offsets = flatten(baskets)
    return numbers(pc.index_in(terms, items.cast(terms.type)).fill_null(-1)), offsets


@kernel
def _count(codes: Array, offsets: Array, code_count: int) -> Array:
    supports, last_basket = np.zeros(code_count, np.int64), np.full(code_count, -1, np.int64)
    for basket in range(offsets.size - 1):
        for at in range(offsets[basket], offsets[basket + 1]):
            supports[codes[at]] += last_basket[codes[at]] != basket
            last_basket[codes[at]] = basket
    return supports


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
