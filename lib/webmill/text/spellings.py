"""Number the distinct spellings of a text's words, so that each is folded and stemmed once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, gather_strings, scramble
from webmill.kernel import Array, bit_length, inline, kernel, load_byte, load_word

HIGH_BITS = np.uint64(0x8080808080808080)
ALL_BITS = np.uint64(0xFFFFFFFFFFFFFFFF)
# No UTF-8 holds the byte 0xFF, so a hashed key can never equal a short word's own bytes.
HASHED = np.uint64(0xFF)


class Spellings:
    """A hash table of the words of one buffer. ASCII letters count as lower case."""

    def __init__(self, data: Array) -> None:
        self._data = data
        self._count = 0
        self._extents = np.empty((0, 2), np.int64)
        self._grow(min(1 << 16, 1 << max(len(data) // 2, 1).bit_length()))

    def number(self, extents: Array, out: Array) -> None:
        """Fill out with the number of each word's spelling."""
        done = 0
        while done < len(extents):
            if self._count == len(self._extents):
                self._grow(4 * self._count)
            added, self._count = _number(
                self._data, extents[done:], out[done:], self._slots, self._extents, self._count
            )
            done += added

    def strings(self) -> pa.Array:
        return pc.ascii_lower(gather_strings(self._data, *self._extents[: self._count].T))

    def _grow(self, capacity: int) -> None:
        known, self._count = self._extents[: self._count], 0
        self._slots = np.zeros((2 * capacity, 2), np.uint64)  # (key, number); at most half full
        self._extents = np.empty((capacity, 2), np.int64)
        self.number(known, np.empty(len(known), np.int32))


@kernel
def _number(
    data: Array, words: Array, out: Array, slots: Array, known: Array, count: int
) -> tuple[int, int]:
    """Number words until the table is full. Return how many were done, and the table's count."""
    shift, mask = np.uint64(65 - bit_length(len(slots))), np.uint64(len(slots) - 1)
    address, last_safe = np.int64(data.ctypes.data), data.size - 8
    for word in range(len(words)):
        start, size = words[word, 0], words[word, 1] - words[word, 0]
        key = _eight_bytes(address, start, size, last_safe)
        if size > 8:
            for step in range(8, size, 8):
                key = scramble(key) + _eight_bytes(address, start + step, size - step, last_safe)
            key = scramble(key) | HASHED
        slot = key * GOLDEN_RATIO >> shift
        while slots[slot, 0]:
            if slots[slot, 0] == key:
                if size <= 8:
                    break
                other = known[slots[slot, 1], 0]
                differs = np.uint64(known[slots[slot, 1], 1] - other != size)
                for step in range(0, 0 if differs else size, 8):
                    ours = _eight_bytes(address, start + step, size - step, last_safe)
                    differs |= ours ^ _eight_bytes(address, other + step, size - step, last_safe)
                if not differs:
                    break
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot, 0]:
            if count == len(known):
                return word, count
            slots[slot, 0], slots[slot, 1] = key, count
            known[count, 0], known[count, 1] = start, start + size
            count += 1
        out[word] = slots[slot, 1]
    return len(words), count


@inline
def _eight_bytes(address: np.int64, start: int, size: int, last_safe: int) -> np.uint64:
    """Up to eight bytes of a word as one number, with ASCII letters in lower case."""
    if start <= last_safe:
        word = load_word(address + start)
    else:
        word = np.uint64(0)
        for at in range(min(size, 8)):
            word |= np.uint64(load_byte(address + start + at)) << np.uint64(8 * at)
    word |= (~word & HIGH_BITS) >> np.uint64(2)
    return np.uint64(word & ALL_BITS >> np.uint64(64 - 8 * min(size, 8)))
