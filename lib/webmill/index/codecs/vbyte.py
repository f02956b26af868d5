"""Variable byte: groups of 7 bits, highest first, each followed by a bit that says "more".

274 is 0000010 1, 0010010 0.
"""

from webmill.index.codecs.codec import MAX_VALUE, Codec
from webmill.index.packing import CORRUPT
from webmill.kernel import Array


def encode(values: Array, out: Array) -> int:
    size = 0
    for value in values:
        for shift in (28, 21, 14, 7, 0):
            if value >> shift or not shift:
                out[size] = (value >> shift & 0x7F) << 1 | (shift > 0)
                size += 1
    return size


def decode(data: Array, values: Array) -> int:
    size = 0
    for i in range(values.size):
        value, more = 0, 1
        while more:
            if size == data.size or value > MAX_VALUE >> 7:
                return CORRUPT
            value, more = value << 7 | data[size] >> 1, data[size] & 1
            size += 1
        values[i] = value
    return size


CODEC = Codec(encode, decode)
