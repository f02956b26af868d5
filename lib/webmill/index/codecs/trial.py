"""Code the lists of an index in other codecs, to see what each would cost."""

from collections import Counter
from collections.abc import Iterator
from time import perf_counter

import numpy as np
import pyarrow as pa

from webmill.errors import WebmillError
from webmill.index.codecs.registry import find_codec
from webmill.index.coding import decode_lists, encode_lists
from webmill.index.decode import Decoder
from webmill.kernel import Array

REPEATS = 3

Lists = tuple[str, Array, Array]
"""Their kind, their values as a codec gets them, and the offsets of each term's."""


def lists_of(decoder: Decoder, rows: pa.Table, page_count: int) -> Iterator[Lists]:
    """A segment's documents, its counts, and its positions or blocks if it has any."""
    starts, pages, counts = decoded = decoder.counts(rows, np.full(len(rows), page_count))
    yield "documents", _passed_over(pages, starts), starts
    yield "counts", counts.sum(axis=0, dtype=np.uint32) - 1, starts
    if decoder.has_positions or decoder.block_words:
        read = decoder.positions if decoder.has_positions else decoder.blocks
        offsets, places = read(rows, decoded)
        yield "positions", _passed_over(places, offsets), offsets[starts]


def _passed_over(ascending: Array, offsets: Array) -> Array:
    gaps, firsts = ascending - np.roll(ascending, 1) - 1, offsets[offsets < len(ascending)]
    gaps[firsts] = ascending[firsts]
    return np.asarray(gaps)


def try_codec(name: str, lists: Lists) -> Counter[str]:
    """Sizes and the best time, which add up over lists."""
    (kind, values, offsets), codec = lists, find_codec(name)
    data, bounds = encode_lists(codec, values, offsets)
    addresses, times = bounds + data.ctypes.data, []
    for _ in range(REPEATS):  # the first may compile
        at, started = addresses[:-1].copy(), perf_counter()
        decoded = decode_lists(codec, at, addresses[1:], offsets)
        times.append(perf_counter() - started)
    if not np.array_equal(decoded, values):
        raise WebmillError(f"the codec {name} does not read back what it wrote for this index")
    sizes = {kind: len(values), f"{kind} bits": 8 * len(data), "values": len(values)}
    stored = {"bytes": len(data), "compressed": len(pa.compress(data, "zstd"))}
    return Counter(sizes | stored | {"nanoseconds": round(1e9 * min(times))})
