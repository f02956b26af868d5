"""Elias's codes, for numbers from 1.

Gamma: z is n = floor(log2 z) in unary, then its n low bits. 5 is 110 01.
Delta: z is its bit length in gamma, then its bits after the first. 17 is 11001 0001.
"""

import numpy as np

from webmill.index.codecs.bits import (
    get_bits,
    get_unary,
    in_bytes,
    is_past,
    put_bits,
    put_unary,
)
from webmill.index.codecs.codec import MAX_VALUE, Codec
from webmill.index.packing import CORRUPT
from webmill.kernel import Array, bit_length, inline, signed

TOO_LARGE = MAX_VALUE + 2


@inline
def put_gamma(out: Array, at: int, z: int) -> int:
    n = bit_length(np.uint64(z)) - 1
    return put_bits(out, put_unary(out, at, n), z, n)


@inline
def get_gamma(data: Array, at: int) -> tuple[int, int]:
    """The next number, which is TOO_LARGE or more if the bits are damaged, and where it ends."""
    n = get_unary(data, at)
    if n > 32:
        return TOO_LARGE, at
    return 1 << n | get_bits(data, at + n + 1, n), at + 2 * n + 1


@inline
def put_delta(out: Array, at: int, z: int) -> int:
    length = bit_length(np.uint64(z))
    return put_bits(out, put_gamma(out, at, length), z, length - 1)


@inline
def get_delta(data: Array, at: int) -> tuple[int, int]:
    length, at = get_gamma(data, at)
    if length > 33:
        return TOO_LARGE, at
    return 1 << length - 1 | get_bits(data, at, length - 1), at + length - 1


@inline
def _encode(values: Array, out: Array, is_delta: bool) -> int:
    at = signed(0)
    for value in values:
        at = put_delta(out, at, value + 1) if is_delta else put_gamma(out, at, value + 1)
    return in_bytes(at)


@inline
def _decode(data: Array, values: Array, is_delta: bool) -> int:
    at = signed(0)
    for i in range(values.size):
        z, at = get_delta(data, at) if is_delta else get_gamma(data, at)
        if z >= TOO_LARGE or is_past(data, at):
            return CORRUPT
        values[i] = z - 1
    return in_bytes(at)


GAMMA = Codec(
    lambda values, out: _encode(values, out, False),
    lambda data, values: _decode(data, values, False),
)
DELTA = Codec(
    lambda values, out: _encode(values, out, True),
    lambda data, values: _decode(data, values, True),
)
