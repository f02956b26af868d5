"""A codec as a user would write it: four bytes a value."""

from webmill.index.codecs import CORRUPT, Codec


def encode(values, out):
    for i in range(4 * values.size):
        out[i] = values[i // 4] >> 8 * (i % 4) & 0xFF
    return 4 * values.size


def decode(data, values):
    if data.size < 4 * values.size:
        return CORRUPT
    for i in range(values.size):
        at = 4 * i
        values[i] = data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24
    return 4 * values.size


CODEC = Codec(encode, decode)
