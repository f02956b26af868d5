"""Read a few rows of a part without reading the rest."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from threading import Lock

import pyarrow as pa

from webmill.store.folder import Folder
from webmill.store.parts import Part, open_parquet, reading
from webmill.table import Table


class Lookup:
    """An open Parquet part that is read a row group at a time.

    No checksum covers the headers of Parquet's pages, so what is read is checked against what the
    footer says.
    """

    def __init__(self, folder: Folder, table: Table, part: Part) -> None:
        self._folder, self._table, self._part = folder, table, part
        self._lock = Lock()  # a ParquetFile serves one thread at a time
        with self._reading():
            self._file = open_parquet(folder, part)
            self.column_names: list[str] = self._file.schema_arrow.names
            groups = [self._file.metadata.row_group(n) for n in range(self._file.num_row_groups)]
            self.first_rows = list(accumulate((group.num_rows for group in groups), initial=0))
            _check(self.first_rows[-1] == part.rows, "its count of rows is wrong")
            self.first_keys: list[str] = []
            self._last_keys: list[str] = []
            if table.sorted_by:
                column = self._file.schema.names.index(table.sorted_by)
                keys = [group.column(column).statistics for group in groups]
                self.first_keys, self._last_keys = [k.min for k in keys], [k.max for k in keys]
                in_order = map(str.__lt__, self._last_keys, self.first_keys[1:])
                _check(all(in_order), "its keys are out of order")

    def __len__(self) -> int:
        """The row groups."""
        return len(self.first_rows) - 1

    def find_row(self, number: int) -> tuple[int, int]:
        """A row's group, and its place there."""
        group = bisect_right(self.first_rows, number) - 1
        return group, number - self.first_rows[group]

    def groups_with(self, keys: Iterable[str]) -> list[int]:
        """The row groups where these values of the sort column would be."""
        return sorted({group for key in keys for group in self.groups_between(key, key)})

    def groups_between(self, low: str, high: str) -> list[int]:
        """The row groups that may hold keys from low to high."""
        return list(range(bisect_left(self._last_keys, low), bisect_right(self.first_keys, high)))

    def read(self, groups: list[int] | None, columns: list[str]) -> pa.Table:
        """Read some row groups, or all."""
        groups = list(range(len(self))) if groups is None else groups
        with self._lock, self._reading():
            rows = self._file.read_row_groups(groups, columns, use_threads=False)
            sizes = [self.first_rows[group + 1] - self.first_rows[group] for group in groups]
            _check(rows.column_names == columns and len(rows) == sum(sizes), "rows are missing")
            kinds = zip(map(self._table.columns.get, columns), rows.schema.types, strict=True)
            _check(all(wanted in (None, kind) for wanted, kind in kinds), "a type is wrong")
            if self._table.sorted_by in columns:
                _check(not any(column.null_count for column in rows.columns), "values are missing")
                keys = rows[self._table.sorted_by]
                for group, first in zip(groups, accumulate(sizes, initial=0), strict=False):
                    _check(keys[first].as_py() == self.first_keys[group], "a key is wrong")
        return rows

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with reading(self._folder, self._part):
            try:
                yield
            except (pa.ArrowException, ValueError, LookupError, AttributeError, TypeError) as error:
                raise pa.ArrowInvalid(str(error)) from error


def _check(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
