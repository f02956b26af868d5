"""Number a vocabulary in byte order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import buffers, numbers
from webmill.kernel import Array
from webmill.text.spellings import LOW_BYTES


def number_in_order(words: pa.Array) -> tuple[Array, pa.Array]:
    """Each word's number among the distinct words, and those in byte order."""
    # Numbers sort many times as fast as strings, and so do strings that are nearly in order.
    order = np.argsort(_first_bytes(words))
    order = order[numbers(pc.sort_indices(words.take(order)))]
    ordered, is_new = words.take(order), np.ones(len(words), bool)
    is_new[1:] = numbers(pc.not_equal(ordered[1:], ordered[:-1]))
    codes = np.empty(len(words), np.int32)
    codes[order] = np.cumsum(is_new) - 1
    return codes, ordered.filter(is_new)


def _first_bytes(words: pa.Array) -> Array:
    """Up to eight bytes of each word, as numbers that sort as the bytes do."""
    data, offsets = buffers(words)
    padded = np.append(data, np.zeros(8, np.uint8))
    eights = np.ndarray(len(data) + 1, "<u8", padded.data, strides=(1,))
    return np.asarray((eights[offsets[:-1]] & LOW_BYTES[np.diff(offsets).clip(0, 8)]).byteswap())
