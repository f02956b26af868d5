"""Elias gamma: z is n = floor(log2 z) in unary, then its n low bits. 5 is 110 01."""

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


def encode(values: Array, out: Array) -> int:
    at = signed(0)
    for value in values:
        at = put_gamma(out, at, value + 1)
    return in_bytes(at)


def decode(data: Array, values: Array) -> int:
    at = signed(0)
    for i in range(values.size):
        z, at = get_gamma(data, at)
        if z >= TOO_LARGE or is_past(data, at):
            return CORRUPT
        values[i] = z - 1
    return in_bytes(at)


CODEC = Codec(encode, decode)
