"""Number strings by the million. Arrow's own tables wait for memory at each, and are far slower."""

import numpy as np
import pyarrow as pa

from webmill.arrays import GOLDEN_RATIO, Column, buffers, from_buffers, scramble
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

BATCH = 1 << 14
LOOK_AHEAD = 16  # strings; their slots arrive from memory meanwhile
KEY, NUMBER = range(2)
"""A slot's columns. The key of a free one is 0."""
IS_HASH = np.uint64(1 << 63)
"""Marks the key of a string of eight bytes or more. A shorter one is its own key."""


class Dictionary:
    """Gives each distinct string the next number, from 0. A null counts as empty."""

    def __init__(self) -> None:
        self._slots = np.zeros((1, 2), np.uint64)
        self._data, self._offsets, self._count = np.empty(0, np.uint8), np.zeros(1, np.int64), 0

    @property
    def strings(self) -> pa.Array:
        """In the order of their numbers."""
        offsets = self._offsets[: self._count + 1]
        return from_buffers(self._data[: offsets[-1]], offsets)

    def add(self, strings: Column) -> Array:
        """Return the number of each."""
        codes, done = np.empty(len(strings), np.int32), 0
        for chunk in strings.chunks if isinstance(strings, pa.ChunkedArray) else [strings]:
            data, offsets = buffers(chunk.fill_null("") if chunk.null_count else chunk)
            for start in range(0, len(chunk), BATCH):
                batch = offsets[start : start + BATCH + 1]
                self._make_room(len(batch) - 1, batch[-1] - batch[0])
                known = self._slots, self._data, self._offsets, self._count
                self._count = _add(data, batch, *known, codes[done + start :])
            done += len(chunk)
        return codes

    def _make_room(self, strings: int, size: int) -> None:
        count, used = self._count, self._offsets[self._count]
        if used + size > len(self._data):
            self._data = _with_room(self._data[:used], 4 * used + size)
        if 2 * (count + strings) > len(self._slots):
            slots = np.zeros((2 << (count + strings).bit_length(), 2), np.uint64)
            _move(self._slots, slots)
            self._slots, self._offsets = slots, _with_room(self._offsets, len(slots) // 2 + 1)


def _with_room(values: Array, size: int) -> Array:
    """The new part costs no memory until it is written."""
    larger = np.empty(size, values.dtype)
    larger[: len(values)] = values
    return larger


@kernel
def _add(
    data: Array,
    offsets: Array,
    slots: Array,
    known: Array,
    known_offsets: Array,
    count: int,
    codes: Array,
) -> int:
    """Fill codes, and return the new count. There must be room for all the strings to be new."""
    at_data, at_known = signed(data.ctypes.data), signed(known.ctypes.data)
    rows = offsets.size - 1
    keys = np.zeros(rows + LOOK_AHEAD, np.uint64)
    for row in range(rows):
        keys[row] = _key(at_data + offsets[row], at_data + offsets[row + 1], at_data + data.size)
    for row in range(rows):
        prefetch(signed(slots.ctypes.data) + 16 * signed(_home(keys[row + LOOK_AHEAD], slots)))
        key, start, size = keys[row], offsets[row], offsets[row + 1] - offsets[row]
        slot = _home(key, slots)
        while slots[slot, KEY]:
            if slots[slot, KEY] == key:
                if key < IS_HASH:
                    break
                number = signed(slots[slot, NUMBER])
                first, end = known_offsets[number], known_offsets[number + 1]
                if end - first == size and _are_equal(at_data + start, at_known + first, size):
                    break
            slot = _next(slot, slots)
        else:
            slots[slot, KEY], slots[slot, NUMBER], first = key, count, known_offsets[count]
            for step in range(size):
                known[unsigned(first + step)] = data[unsigned(start + step)]
            count += 1
            known_offsets[count] = first + size
        codes[row] = slots[slot, NUMBER]
    return count


@kernel
def _move(old: Array, slots: Array) -> None:
    for row in range(len(old)):
        if old[row, KEY]:
            slot = _home(old[row, KEY], slots)
            while slots[slot, KEY]:
                slot = _next(slot, slots)
            slots[slot, KEY], slots[slot, NUMBER] = old[row, KEY], old[row, NUMBER]


@inline
def _key(start: int, end: int, end_of_data: int) -> np.uint64:
    key = np.uint64(end - start)
    if key < 8:
        end_mark = np.uint64(1) << np.uint64(8) * key
        return load_up_to(start, end_of_data) & end_mark - np.uint64(1) | end_mark
    for at in range(start, end, 8):
        key = scramble(key ^ load_word(min(at, end - 8)))
    return key | IS_HASH


@inline
def _are_equal(one: int, other: int, size: int) -> bool:
    """For strings of eight bytes or more."""
    difference = np.uint64(0)
    for at in range(0, size, 8):
        difference |= load_word(one + min(at, size - 8)) ^ load_word(other + min(at, size - 8))
    return not difference


@inline
def _home(key: np.uint64, slots: Array) -> np.uint64:
    """From the top bits, so that keys move to a larger table in order."""
    return scramble(key) * GOLDEN_RATIO >> np.uint64(65 - bit_length(len(slots)))


@inline
def _next(slot: np.uint64, slots: Array) -> np.uint64:
    return slot + np.uint64(1) & np.uint64(len(slots) - 1)
