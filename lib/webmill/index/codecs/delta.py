"""Elias delta: z is its bit length in gamma, then its bits after the first. 17 is 11001 0001."""

import numpy as np

from webmill.index.codecs.bits import get_bits, in_bytes, is_past, put_bits
from webmill.index.codecs.codec import Codec
from webmill.index.codecs.gamma import TOO_LARGE, get_gamma, put_gamma
from webmill.index.packing import CORRUPT
from webmill.kernel import Array, bit_length, inline, signed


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


def encode(values: Array, out: Array) -> int:
    at = signed(0)
    for value in values:
        at = put_delta(out, at, value + 1)
    return in_bytes(at)


def decode(data: Array, values: Array) -> int:
    at = signed(0)
    for i in range(values.size):
        z, at = get_delta(data, at)
        if z >= TOO_LARGE or is_past(data, at):
            return CORRUPT
        values[i] = z - 1
    return in_bytes(at)


CODEC = Codec(encode, decode)
