"""Write and read bits, the highest of each byte first. `at` counts bits from the start."""

from typing import Any

import numpy as np

from webmill.kernel import Array, bit_length, inline, load_up_to, operation, signed

WINDOW = 56  # eight bytes hold this many bits after any bit of the first


@operation("uint64")
def _swap_bytes(builder: Any, word: Any) -> Any:
    return builder.bswap(word)


@inline
def put_bits(out: Array, at: int, value: int, width: int) -> int:
    """Write the lowest width bits of a value, and return where the next go."""
    while width:
        free = 8 - (at & 7)
        taken = min(free, width)
        width -= taken
        earlier = out[at >> 3] if free < 8 else 0
        out[at >> 3] = earlier | (value >> width & (1 << taken) - 1) << free - taken
        at += taken
    return at


@inline
def put_unary(out: Array, at: int, ones: int) -> int:
    for _ in range(ones >> 5):
        at = put_bits(out, at, -1, 32)
    return put_bits(out, at, -2, (ones & 31) + 1)


@inline
def _window(data: Array, at: int) -> np.uint64:
    """The next bits at the top of a word. Beyond the data they are zeros."""
    start = signed(data.ctypes.data)
    word = _swap_bytes(load_up_to(start + (at >> 3), start + data.size))
    return np.uint64(word << np.uint64(at & 7))


@inline
def get_bits(data: Array, at: int, width: int) -> int:
    """The next bits, at most 56, as a number."""
    return signed(_window(data, at) >> np.uint64(1) >> np.uint64(63 - width))


@inline
def get_unary(data: Array, at: int) -> int:
    """How many ones come before the next zero."""
    ones = 0
    while True:
        run = 64 - signed(bit_length(~_window(data, at + ones)))
        if run < WINDOW:
            return ones + run
        ones += WINDOW


@inline
def is_past(data: Array, at: int) -> bool:
    """Whether a code took bits from beyond the end. Zeros there would read as 1s for ever."""
    return at > 8 * data.size


@inline
def in_bytes(at: int) -> int:
    return at + 7 >> 3
