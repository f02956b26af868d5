"""Golomb: z - 1 is divided by b; the quotient goes in unary, the remainder in truncated binary.

A list starts with its b, in Elias delta. That is 0.69 of its mean, which suits random gaps best.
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
from webmill.index.codecs.elias import get_delta, put_delta
from webmill.index.packing import CORRUPT
from webmill.kernel import Array, bit_length, inline, signed


@inline
def put_golomb(out: Array, at: int, value: int, b: int) -> int:
    """Write z = value + 1."""
    width = bit_length(np.uint64(b - 1))
    short, remainder = (1 << width) - b, value % b
    at = put_unary(out, at, value // b)
    if remainder < short:
        return put_bits(out, at, remainder, width - 1)
    return put_bits(out, at, remainder + short, width)


def encode(values: Array, out: Array) -> int:
    total = values.size
    for value in values:
        total += value
    b = int(np.ceil(0.69 * total / values.size))
    at = put_delta(out, signed(0), b)
    for value in values:
        at = put_golomb(out, at, signed(value), b)
    return in_bytes(at)


def decode(data: Array, values: Array) -> int:
    b, at = get_delta(data, signed(0))
    if b > MAX_VALUE:
        return CORRUPT
    width = bit_length(np.uint64(b - 1))
    short, max_quotient = (1 << width) - b, MAX_VALUE // b
    for i in range(values.size):
        quotient = get_unary(data, at)
        bits = get_bits(data, at + quotient + 1, width)
        is_short = bits >> 1 < short
        value = quotient * b + (bits >> 1 if is_short else bits - short)
        at += quotient + 1 + width - is_short
        if quotient > max_quotient or value > MAX_VALUE or is_past(data, at):
            return CORRUPT
        values[i] = value
    return in_bytes(at)


CODEC = Codec(encode, decode)
