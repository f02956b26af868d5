"""Bit-packed blocks: the code of every list in the postings.

A list is cut into blocks of 128 values. A block is one byte that gives the width of its largest
value, then each value at that width, lowest bits first: 1, 2, 1, 4, 1 becomes 03 51 18.
"""

import numpy as np

from webmill.kernel import (
    Array,
    bit_length,
    inline,
    load_byte,
    load_up_to,
    signed,
    store_word,
)

BLOCK = 128
MAX_WIDTH = 32
CORRUPT = -1
SLACK = 8  # pack writes eight bytes at a time


def packed_size_bound(values: int, list_count: int) -> int:
    return 4 * values + values // BLOCK + list_count + SLACK


@inline
def pack(values: Array, count: int, address: int) -> int:
    """Write the first count values (uint32) at an address, and return the address after them."""
    for first in range(0, count, BLOCK):
        start, end = np.uint64(first), np.uint64(min(first + BLOCK, count))
        union = np.uint32(0)
        for i in range(start, end):
            union |= values[i]
        width = np.uint64(bit_length(np.uint64(union)))
        pending, filled = width, np.uint64(8)
        for i in range(start, end if width else start):
            pending |= np.uint64(values[i]) << filled
            filled += width
            store_word(address, pending)
            address += signed(filled >> np.uint64(3))
            pending >>= filled & np.uint64(56)
            filled &= np.uint64(7)
        store_word(address, pending)
        address += 1 if filled else 0
    return address


@inline
def unpack(address: int, end: int, values: Array, count: int) -> int:
    """Fill the first count values from the bytes up to end. Return where they stop, or CORRUPT."""
    for first in range(0, count, BLOCK):
        # Numba checks no bounds, and these bytes come from disk.
        if address >= end or load_byte(address) > MAX_WIDTH:
            return CORRUPT
        width, size = signed(load_byte(address)), min(BLOCK, count - first)
        address += 1
        block_end = address + (size * width + 7 >> 3)
        if block_end > end:
            return CORRUPT
        mask = np.uint64((1 << width) - 1)
        for i in range(size):
            word = load_up_to(address + (i * width >> 3), end)
            values[np.uint64(first + i)] = word >> np.uint64(i * width & 7) & mask
        address = block_end
    return address
