"""The extracts of a batch of pages, joined so that each step handles all of them at once."""

from typing import Any

import numpy as np
import pyarrow as pa

from webmill.arrays import gather_strings, offsets_of, owners
from webmill.html import walk
from webmill.html.extract import ROW_TYPES, Extract
from webmill.kernel import Array


class Batch:
    """A note is known by its row, and a page by its place in the batch."""

    def __init__(self, extracts: list[Extract]) -> None:
        self.count = len(extracts)
        text, blocks, values, notes, boxes = (
            _joined([page[place] for page in extracts], kind)
            for place, kind in enumerate(ROW_TYPES)
        )
        self.text, self.text_offsets = text
        self.blocks, self.block_offsets = blocks
        self._values, self._value_offsets = values
        self.notes, note_offsets = notes
        self.boxes, self.box_offsets = boxes
        self.note_pages = owners(note_offsets)
        self._kinds = self.notes[:, walk.KIND].astype(np.int8)

    def value_ranges(self, rows: Array) -> tuple[Array, Array, Array]:
        """The bytes of all values, and where those of some notes start and end."""
        base, notes = self._value_offsets[self.note_pages[rows]], self.notes.take(rows, axis=0)
        return self._values, base + notes[:, walk.VALUE_START], base + notes[:, walk.VALUE_END]

    def label_ranges(self, rows: Array) -> tuple[Array, Array, Array]:
        pages, notes = self.note_pages[rows], self.notes.take(rows, axis=0)
        base, limits = self.text_offsets[pages], self.text_offsets[pages + 1]
        ends = np.minimum(base + notes[:, walk.LABEL_END], limits)
        return self.text, base + notes[:, walk.LABEL_START], ends

    def values(self, rows: Array) -> pa.Array:
        return gather_strings(*self.value_ranges(rows))

    def rows(self, kind: int) -> Array:
        return np.flatnonzero(self._kinds == kind)

    def each(self, kind: int) -> list[tuple[int, str]]:
        """The page and value of every note of a kind."""
        rows = self.rows(kind)
        return list(zip(self.note_pages[rows].tolist(), self.values(rows).to_pylist(), strict=True))

    def first(self, kind: int) -> dict[int, str]:
        """The first value of a kind, for the pages that have one."""
        return dict(reversed(self.each(kind)))


def _joined(pages: list[bytes], kind: np.dtype[Any]) -> tuple[Array, Array]:
    """The rows of all pages in one array, and where each page starts."""
    offsets = offsets_of(list(map(len, pages))) // kind.itemsize
    return np.frombuffer(b"".join(pages), kind), offsets
