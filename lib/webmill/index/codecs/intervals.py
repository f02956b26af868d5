"""Intervals: each run of neighbours is the gap before it and its length, both in Elias gamma.

1, 2, 3, 4, 6, 7 is (1-4), (6-7). A site's template words, which are on page after page, gain most.
"""

from webmill.index.codecs.bits import in_bytes, is_past
from webmill.index.codecs.codec import Codec
from webmill.index.codecs.elias import TOO_LARGE, get_gamma, put_gamma
from webmill.index.packing import CORRUPT
from webmill.kernel import Array, signed


def encode(values: Array, out: Array) -> int:
    at, first = signed(0), 0
    for end in range(1, values.size + 1):
        if end == values.size or values[end]:
            at = put_gamma(out, put_gamma(out, at, values[first] + 1), end - first)
            first = end
    return in_bytes(at)


def decode(data: Array, values: Array) -> int:
    at, first = signed(0), 0
    while first < values.size:
        gap, at = get_gamma(data, at)
        length, at = get_gamma(data, at)
        if gap >= TOO_LARGE or length > values.size - first or is_past(data, at):
            return CORRUPT
        values[first] = gap - 1
        for i in range(first + 1, first + length):
            values[i] = 0
        first += length
    return in_bytes(at)


CODEC = Codec(encode, decode)
