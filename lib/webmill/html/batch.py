"""The extracts of a batch of pages, joined so that each step handles all of them at once."""

import numpy as np
import pyarrow as pa

from webmill.arrays import gather_strings, offsets_of, owners
from webmill.html import walk
from webmill.html.extract import NOTHING, Extract
from webmill.kernel import Array


class Batch:
    """A note is known by its row, and a page by its place in the batch."""

    def __init__(self, extracts: list[Extract]) -> None:
        texts, blocks, values, notes, boxes = zip(NOTHING, *extracts, strict=True)
        self.boxes = boxes[1:]
        self.text, self.text_offsets = _stack(texts)
        self.blocks, self.block_offsets = _stack(blocks)
        self._values, self._value_offsets = _stack(values)
        self.notes, note_offsets = _stack(notes)
        self.note_pages = owners(note_offsets)
        self._kinds = self.notes[:, walk.KIND].astype(np.int8)

    def values(self, rows: Array) -> pa.Array:
        base = self._value_offsets[self.note_pages[rows]]
        notes = self.notes.take(rows, axis=0)
        starts, ends = base + notes[:, walk.VALUE_START], base + notes[:, walk.VALUE_END]
        return gather_strings(self._values, starts, ends)

    def labels(self, rows: Array, max_bytes: int) -> pa.Array:
        pages, notes = self.note_pages[rows], self.notes.take(rows, axis=0)
        starts = self.text_offsets[pages] + notes[:, walk.LABEL_START]
        ends = self.text_offsets[pages] + notes[:, walk.LABEL_END]
        limits = np.minimum(starts + max_bytes, self.text_offsets[pages + 1])
        return gather_strings(self.text, starts, np.minimum(ends, limits))

    def rows(self, kind: int) -> Array:
        return np.flatnonzero(self._kinds == kind)

    def each(self, kind: int) -> list[tuple[int, str]]:
        """The page and value of every note of a kind."""
        rows = self.rows(kind)
        return list(zip(self.note_pages[rows].tolist(), self.values(rows).to_pylist(), strict=True))

    def first(self, kind: int) -> dict[int, str]:
        """The first value of a kind, for the pages that have one."""
        return dict(reversed(self.each(kind)))


def _stack(arrays: tuple[Array, ...]) -> tuple[Array, Array]:
    """Join the pages' arrays, which follow an empty one, and say where each page starts."""
    return np.concatenate(arrays), offsets_of([len(array) for array in arrays[1:]])
