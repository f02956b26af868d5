"""Keep the row groups of postings that queries have needed, and find terms' rows among them.

No group is read before it is needed, nor again while it is kept. Each row that has been read has a
slot, which holds the addresses of its cells, so finding a term costs no call of Arrow.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import buffers, encode, offsets_of, owners, ranges
from webmill.index.cells import BYTE_COLUMNS, TERM, Cells
from webmill.index.decode import SCORING_COLUMNS
from webmill.kernel import Array, inline, kernel, load_byte, signed
from webmill.section import MB
from webmill.store.lookup import Lookup
from webmill.table import STRING

MAX_KEPT_BYTES = 1024 * MB  # past this, a search starts by forgetting them
SLOT_BYTES = 8 * len(BYTE_COLUMNS) + 4  # as much as a rare term's row itself
UNREAD, SCORING, WHOLE = range(3)  # how much of a group has been read
ABSENT = -1
START_AND_END = np.array([[0], [1]])


class Rows(NamedTuple):
    """In the order of their terms, then of their parts."""

    terms: Array
    parts: Array
    slots: Array


class RowGroups:
    """The groups of some parts, numbered one part after another. Serves one thread at a time."""

    def __init__(self, parts: Sequence[Lookup]) -> None:
        self._parts, self._first_groups = parts, offsets_of([*map(len, parts)])
        self._part_of = owners(self._first_groups)
        self._sizes = np.array([size for part in parts for size in np.diff(part.first_rows)], int)
        # A group's mark is its part, and then the place of its first term among those of all.
        firsts = [term for part in parts for term in part.first_keys]
        order = sorted(range(len(firsts)), key=firsts.__getitem__)
        self._first_terms, places = [firsts[n] for n in order], np.argsort(order)
        places[self._first_groups[:-1]] = -1  # a part's first group stands for all before it
        self._marks = (self._part_of << 32) + places
        self.forget()

    def forget(self) -> None:
        room = self._sizes.sum() + len(self._sizes)  # a slot after each group ends its last cells
        self._addresses = np.empty((len(BYTE_COLUMNS), room), np.int64)
        self.df: Array = np.empty(room, np.int32)
        """By slot."""
        self._first_slots, self._state = np.zeros_like(self._sizes), np.zeros_like(self._sizes)
        self._memory: list[Array] = []
        self._slot_count = self._kept_bytes = 0

    def find(self, terms: Sequence[str], part_count: int, with_positions: bool) -> Rows:
        """The rows of some terms in the first so many parts."""
        if self._kept_bytes + self._slot_count * SLOT_BYTES > MAX_KEPT_BYTES:
            self.forget()
        places = np.array([[bisect_right(self._first_terms, term)] for term in terms])
        groups = self._marks.searchsorted(places + (np.arange(part_count) << 32)) - 1
        self._read(groups, WHOLE if with_positions else SCORING)
        encoded = [term.encode() for term in terms]
        wanted = np.frombuffer(b"".join(encoded), np.uint8), offsets_of([*map(len, encoded)])
        slots = self._first_slots[groups]
        _search(*wanted, self._addresses[TERM], self._sizes[groups], slots)
        term_numbers, parts = found = np.nonzero(slots >= 0)
        return Rows(term_numbers, parts, slots[found])

    def find_all(self, part_count: int, with_positions: bool) -> tuple[pa.Array, Rows]:
        """All the terms of the first so many parts, and their rows."""
        groups = np.arange(self._first_groups[part_count])
        self._read(groups, WHOLE if with_positions else SCORING)
        columns = (part.read(None, ["term"])["term"] for part in self._parts[:part_count])
        codes, terms = encode(pa.chunked_array([c for one in columns for c in one.chunks], STRING))
        order, sizes = codes.argsort(kind="stable"), self._sizes[groups]
        parts, slots = self._part_of[groups].repeat(sizes), ranges(self._first_slots[groups], sizes)
        return terms, Rows(codes[order].astype(np.int64), parts[order], slots[order])

    def cells(self, slots: Array) -> Cells:
        return Cells(self.df[slots], self._addresses.take(slots + START_AND_END, 1), self._memory)

    def _read(self, groups: Array, wanted: int) -> None:
        if not len(lacking := groups[self._state[groups] < wanted]):
            return
        lacking, whole = np.unique(lacking), [*SCORING_COLUMNS, "positions"]
        kinds = self._part_of[lacking] * WHOLE + self._state[lacking]
        for kind in np.unique(kinds).tolist():
            (part, state), ours = divmod(kind, WHOLE), lacking[kinds == kind]
            columns = SCORING_COLUMNS if wanted == SCORING else ["positions"] if state else whole
            self._keep(ours, self._parts[part].read([*(ours - self._first_groups[part])], columns))
            self._state[ours] = wanted

    def _keep(self, groups: Array, rows: pa.Table) -> None:
        sizes = self._sizes[groups]
        if self._state[groups[0]] == UNREAD:
            firsts = self._slot_count + offsets_of(sizes + 1)
            self._first_slots[groups], self._slot_count = firsts[:-1], firsts[-1]
        spans = list(zip(self._first_slots[groups], offsets_of(sizes), sizes, strict=False))
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            if name == "df":
                values, kept, spare = column.to_numpy(), self.df, 0
            else:
                data, offsets = buffers(column)
                self._memory.append(data)
                values, spare = offsets + data.ctypes.data, 1
                kept = self._addresses[BYTE_COLUMNS.index(name)]
            for slot, row, size in spans:
                kept[slot : slot + size + spare] = values[row : row + size + spare]
        self._kept_bytes += rows.get_total_buffer_size()


@kernel
def _search(data: Array, offsets: Array, addresses: Array, sizes: Array, slots: Array) -> None:
    """Turn the first slot of each term's group in each part into that of its row, if it has one."""
    for term in range(slots.shape[0]):
        for part in range(slots.shape[1]):
            low = slots[term, part]
            high, slots[term, part] = low + sizes[term, part], ABSENT
            while low < high:
                middle = (low + high) >> 1
                order = _compare(data, offsets[term], offsets[term + 1], addresses, middle)
                if order == 0:
                    slots[term, part] = middle
                    break
                low, high = (low, middle) if order < 0 else (middle + 1, high)


@inline
def _compare(data: Array, start: int, end: int, addresses: Array, slot: int) -> int:
    """Below 0 if data[start:end] comes before the slot's term, and 0 if they are equal."""
    address, size = addresses[slot], addresses[slot + 1] - addresses[slot]
    for n in range(min(size, end - start)):
        if data[start + n] != load_byte(address + n):
            return signed(data[start + n]) - signed(load_byte(address + n))
    return signed(end - start - size)
