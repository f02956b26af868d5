"""Read a few rows of a part without reading the rest."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from threading import Lock

import pyarrow as pa
import pyarrow.parquet as pq

from webmill.store.folder import Folder
from webmill.store.parts import Part, open_parquet, reading
from webmill.table import Table


class Lookup:
    """An open Parquet part that is read a row group at a time."""

    def __init__(self, folder: Folder, table: Table, part: Part) -> None:
        self._folder, self._table, self._part = folder, table, part
        self._lock = Lock()  # a ParquetFile serves one thread at a time
        with reading(folder, part):
            self._file = open_parquet(folder, part)

    def row(self, number: int, columns: list[str]) -> pa.Table:
        group = bisect_right(self._first_rows, number) - 1
        return self._read([group], columns).slice(number - self._first_rows[group], 1)

    def around(self, keys: Iterable[str] | None, columns: list[str]) -> pa.Table:
        """The row groups where these values of the sort column would be; None means all."""
        if keys is None:
            return self._read(list(range(len(self._groups))), columns)
        groups = {bisect_right(self._first_keys, key) - 1 for key in keys} - {-1}
        return self._read(sorted(groups), columns)

    def _read(self, groups: list[int], columns: list[str]) -> pa.Table:
        with self._lock, reading(self._folder, self._part):
            return self._file.read_row_groups(groups, columns, use_threads=False)

    @cached_property
    def _groups(self) -> list[pq.RowGroupMetaData]:
        return [self._file.metadata.row_group(i) for i in range(self._file.num_row_groups)]

    @cached_property
    def _first_rows(self) -> list[int]:
        return list(accumulate((group.num_rows for group in self._groups), initial=0))

    @cached_property
    def _first_keys(self) -> list[str]:
        column = self._file.schema.names.index(self._table.sorted_by)
        return [group.column(column).statistics.min for group in self._groups]
