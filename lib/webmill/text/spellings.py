"""Number the distinct spellings of a text's words, so that each is folded and stemmed once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, gather_strings, scramble
from webmill.kernel import Array, bit_length, inline, kernel, load_up_to, signed

# A slot of the table. HEAD and TAIL are a word's first 16 bytes, which is all of most words, so
# that a lookup touches one cache line. A longer word has a hash for its TAIL.
HEAD, TAIL, NUMBER, USES = range(4)
HASHED = np.uint64(0xFF)  # no UTF-8 holds this byte, so a hash never passes for text
HIGH_BITS = np.uint64(0x8080808080808080)
LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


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
        self._slots = np.zeros(2 * capacity * 4, np.uint64)  # at most half full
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
    for word in range(len(words)):
        start, size = address + words[word, 0], words[word, 1] - words[word, 0]
        head, tail = _eight_bytes(start, size, end), _eight_bytes(start + 8, size - 8, end)
        for step in range(16, size, 8):
            tail = scramble(scramble(tail) + _eight_bytes(start + step, size - step, end)) | HASHED
        slot = _home(head, tail, slots.size)
        while slots[slot + HEAD]:
            if slots[slot + HEAD] == head and slots[slot + TAIL] == tail:
                if size <= 16:
                    break
                other = slots[slot + NUMBER]
                is_as_long = known[other, 1] - known[other, 0] == size
                if is_as_long and _equal(start, address + known[other, 0], size, end):
                    break
            slot = (slot + 4) & (slots.size - 1)
        if not slots[slot + HEAD]:
            if count == len(known):
                return word, count
            slots[slot + HEAD], slots[slot + TAIL], slots[slot + NUMBER] = head, tail, count
            known[count, 0], known[count, 1] = words[word, 0], words[word, 1]
            count += 1
        slots[slot + USES] += np.uint64(1)
        out[word] = slots[slot + NUMBER]
    return len(words), count


@kernel
def _move(old: Array, slots: Array) -> None:
    for source in range(0, old.size, 4):
        if old[source + HEAD]:
            slot = _home(old[source + HEAD], old[source + TAIL], slots.size)
            while slots[slot + HEAD]:
                slot = (slot + 4) & (slots.size - 1)
            for column in range(4):
                slots[slot + column] = old[source + column]


@inline
def _home(head: np.uint64, tail: np.uint64, table_size: int) -> int:
    mixed = (head + tail * GOLDEN_RATIO) * GOLDEN_RATIO
    return signed(mixed >> np.uint64(67 - bit_length(table_size))) * 4


@inline
def _equal(one: int, other: int, size: int, end: int) -> bool:
    for step in range(0, size, 8):
        ours = _eight_bytes(one + step, size - step, end)
        if ours != _eight_bytes(other + step, size - step, end):
            return False
    return True


@inline
def _eight_bytes(address: int, size: int, end: int) -> np.uint64:
    """Up to eight bytes of a word as one number, with ASCII letters in lower case."""
    word = load_up_to(address, end)
    word |= (~word & HIGH_BITS) >> np.uint64(2)
    return np.uint64(word & LOW_BYTES[np.uint64(max(min(size, 8), 0))])
