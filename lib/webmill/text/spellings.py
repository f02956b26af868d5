"""Number the distinct spellings of a text's words, so that each is folded and stemmed once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, gather_strings, scramble
from webmill.kernel import (
    Array,
    bit_length,
    inline,
    kernel,
    load_up_to,
    load_word,
    prefetch,
    signed,
    unsigned,
)

# A slot of the table. HEAD and TAIL are a word's first 16 bytes, which is all of most words, so
# that a lookup touches one cache line. A longer word has a hash for its TAIL.
HEAD, TAIL, NUMBER, USES = np.arange(4, dtype=np.uint64)
HASHED = np.uint64(0xFF)  # no UTF-8 holds this byte, so a hash never passes for text
HIGH_BITS = np.uint64(0x8080808080808080)
LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
KEY_BYTES = 16
KEY_MASKS = LOW_BYTES[(np.arange(KEY_BYTES + 1)[:, None] - [0, 8]).clip(0, 8)]
AHEAD = 64  # words whose keys are made, and whose slots are sent for, before any is looked up


class Spellings:
    """A hash table of the words of one buffer. ASCII letters count as lower case."""

    def __init__(self, data: Array) -> None:
        self._data, self._count = data, 0
        self._allocate(min(1 << 14, 1 << max(len(data) // 2, 1).bit_length()))

    def number(self, extents: Array, out: Array) -> None:
        """Fill out with the number of each word's spelling."""
        done = 0
        while done < len(extents):
            if self._count == len(self._extents):
                self._grow()
            added, self._count = _number(
                self._data, extents[done:], out[done:], self._slots, self._extents, self._count
            )
            done += added

    def strings(self) -> pa.Array:
        return pc.ascii_lower(gather_strings(self._data, *self._extents[: self._count].T))

    def uses(self) -> Array:
        """How many words had each spelling."""
        slots = self._slots.reshape(-1, 4).view(np.int64)
        filled, uses = np.flatnonzero(slots[:, HEAD]), np.empty(self._count, np.int64)
        uses[slots[filled, NUMBER]] = slots[filled, USES]
        return uses

    def _allocate(self, capacity: int) -> None:
        size = 2 * capacity * 4  # at most half full
        room = np.zeros(size + 4, np.uint64)
        self._slots = room[-room.ctypes.data // 8 % 4 :][:size]  # so no slot spans two cache lines
        self._extents = np.empty((capacity, 2), np.int64)

    def _grow(self) -> None:
        slots, extents = self._slots, self._extents
        self._allocate(4 * self._count)
        self._extents[: self._count] = extents
        _move(slots, self._slots)


@kernel
def _number(
    data: Array, words: Array, out: Array, slots: Array, known: Array, count: int
) -> tuple[int, int]:
    """Number words until the table is full. Return how many were done, and the table's count."""
    address, end = signed(data.ctypes.data), signed(data.ctypes.data) + data.size
    keys = np.empty((AHEAD, 3), np.uint64)
    for first in range(0, len(words), AHEAD):
        ours, numbers = words[first : first + AHEAD], out[first:]
        edges = ours.reshape(ours.size)
        for n in range(len(ours)):
            start, stop = edges[unsigned(2 * n)], edges[unsigned(2 * n + 1)]
            head, tail = _key(address + start, stop - start, end)
            keys[n, 0], keys[n, 1], keys[n, 2] = head, tail, _home(head, tail, slots.size)
            prefetch(slots.ctypes.data + keys[n, 2] * np.uint64(8))
        for n in range(len(ours)):
            head, tail, slot = keys[n, 0], keys[n, 1], keys[n, 2]
            while slots[slot + HEAD]:
                is_alike = slots[slot + HEAD] == head and slots[slot + TAIL] == tail
                if is_alike and (
                    tail & HASHED != HASHED or _equal(data, ours, n, known, slots[slot + NUMBER])
                ):
                    break
                slot = _next(slot, slots.size)
            if not slots[slot + HEAD]:
                if count == len(known):
                    return first + n, count
                slots[slot + HEAD], slots[slot + TAIL], slots[slot + NUMBER] = head, tail, count
                known[count, 0], known[count, 1] = ours[n, 0], ours[n, 1]
                count += 1
            slots[slot + USES] += np.uint64(1)
            numbers[n] = slots[slot + NUMBER]
    return len(words), count


@kernel
def _move(old: Array, slots: Array) -> None:
    for source in range(np.uint64(0), np.uint64(old.size), np.uint64(4)):
        if old[source + HEAD]:
            slot = _home(old[source + HEAD], old[source + TAIL], slots.size)
            while slots[slot + HEAD]:
                slot = _next(slot, slots.size)
            for column in (HEAD, TAIL, NUMBER, USES):
                slots[slot + column] = old[source + column]


@inline
def _key(start: int, size: int, end: int) -> tuple[np.uint64, np.uint64]:
    """The HEAD and TAIL of the word at an address."""
    if size <= KEY_BYTES and start + KEY_BYTES <= end:
        head, tail = _lower(load_word(start)), _lower(load_word(start + 8))
        return head & KEY_MASKS[unsigned(size), 0], tail & KEY_MASKS[unsigned(size), 1]
    tail = _eight_bytes(start + 8, size - 8, end)
    for step in range(KEY_BYTES, size, 8):
        tail = scramble(scramble(tail) + _eight_bytes(start + step, size - step, end)) | HASHED
    return _eight_bytes(start, size, end), tail


@inline
def _home(head: np.uint64, tail: np.uint64, table_size: int) -> np.uint64:
    mixed = (head + tail * GOLDEN_RATIO) * GOLDEN_RATIO
    return (mixed >> np.uint64(67 - bit_length(table_size))) * np.uint64(4)


@inline
def _next(slot: np.uint64, table_size: int) -> np.uint64:
    return (slot + np.uint64(4)) & np.uint64(table_size - 1)


@inline
def _equal(data: Array, words: Array, word: int, known: Array, other: int) -> bool:
    address, size = signed(data.ctypes.data), words[word, 1] - words[word, 0]
    if known[other, 1] - known[other, 0] != size:
        return False
    for step in range(0, size, 8):
        ours = _eight_bytes(address + words[word, 0] + step, size - step, address + data.size)
        if ours != _eight_bytes(address + known[other, 0] + step, size - step, address + data.size):
            return False
    return True


@inline
def _eight_bytes(address: int, size: int, end: int) -> np.uint64:
    """Up to eight bytes of a word as one number, in lower case."""
    return np.uint64(_lower(load_up_to(address, end)) & LOW_BYTES[unsigned(max(min(size, 8), 0))])


@inline
def _lower(word: np.uint64) -> np.uint64:
    """Set the bit of lower case in each ASCII byte. Digits and signs have it already."""
    return word | (~word & HIGH_BITS) >> np.uint64(2)
