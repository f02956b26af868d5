"""Find the runs of letters, digits and non-ASCII bytes in text, 64 bytes at a time.

Most runs are words as they stand. Those with non-ASCII bytes, or beside a sign, need a closer look.
"""

import numpy as np

from webmill.kernel import (
    Array,
    bit_length,
    bytes_between,
    inline,
    signed,
    trailing_zeros,
    unsigned,
)

SIGNS = PLUS, HASH, APOSTROPHE = tuple(b"+#'")
IN_RUN = np.array([byte > 127 or chr(byte).isalnum() for byte in range(256)], np.uint8)
IS_UNBROKEN = IN_RUN | np.isin(np.arange(256), SIGNS)
BLOCK = 64
SPARE_ROWS = 6  # extents are written this many at a time, whether there are as many runs or not
ONE = np.uint64(1)


@inline
def next_block(data: Array, at: int, high: int) -> tuple[int, np.uint64, np.uint64, bool]:
    """Look at the next 64 bytes at once, and take them up to the last that breaks any word.

    Returns how many those are, perhaps none; a bit for each where a run starts or ends; a bit for
    each that is not ASCII; and whether a run ends at a sign.
    """
    if at + BLOCK > data.size:
        return 0, np.uint64(0), np.uint64(0), False
    address = signed(data.ctypes.data) + at
    wide = bytes_between(address, 128, 255)
    inside = wide | bytes_between(address, ord("0"), ord("9"))
    inside |= bytes_between(address, ord("A"), ord("Z"))
    inside |= bytes_between(address, ord("a"), ord("z"))
    signs = bytes_between(address, PLUS, PLUS) | bytes_between(address, HASH, HASH)
    signs |= bytes_between(address, APOSTROPHE, APOSTROPHE)
    size = high - at if high - at < BLOCK else bit_length(~(inside | signs))
    inside &= ~np.uint64(0) >> np.uint64(BLOCK - max(size, 1))
    changes = inside ^ inside << ONE
    return size, changes, wide & inside, changes & signs != 0


@inline
def unbroken_bytes(data: Array, at: int, high: int) -> int:
    """How many bytes there are up to and with the next that breaks any word."""
    for end in range(at, high):
        if not IS_UNBROKEN[data[unsigned(end)]]:
            return end + 1 - at
    return high - at


@inline
def write_edges(at: int, changes: np.uint64, edges: Array, count: int) -> None:
    while changes:  # many at a time, since the loop's end is what a processor mispredicts
        for _ in range(2 * SPARE_ROWS):
            edges[unsigned(count)] = at + trailing_zeros(changes)
            changes &= changes - ONE
            count += 1
