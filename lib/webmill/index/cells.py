"""Rows of postings where they lie in memory, so that they are picked and ordered without a copy."""

import ctypes
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import buffers, numbers
from webmill.kernel import Array

BYTE_COLUMNS = ("term", "documents", "counts", "fields", "positions")
TERM, DOCUMENTS, COUNTS, FIELDS, POSITIONS = range(len(BYTE_COLUMNS))


class Cells(NamedTuple):
    df: Array
    """The pages that have each row's term, before any pruning."""
    bounds: Array
    """bounds[c, 0, r] is the address of row r's cell in column c, and bounds[c, 1, r] its end."""
    memory: object
    """Whatever keeps those addresses alive."""

    @staticmethod
    def of(rows: "pa.Table | Cells") -> "Cells":
        """A column that the table lacks has empty cells."""
        if isinstance(rows, Cells):
            return rows
        bounds, memory = np.zeros((len(BYTE_COLUMNS), 2, len(rows)), np.int64), []
        for column, name in enumerate(BYTE_COLUMNS):
            if name in rows.column_names:
                data, offsets = buffers(rows[name])
                addresses = offsets + data.ctypes.data
                bounds[column] = addresses[:-1], addresses[1:]
                memory.append(data)
        return Cells(numbers(rows["df"]), bounds, memory)

    def term(self, row: int) -> str:
        start, end = self.bounds[TERM, :, row].tolist()
        return ctypes.string_at(start, end - start).decode(errors="replace")
