"""The declaration of a table: its name, its columns and how its files are laid out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import pyarrow as pa

from webmill.errors import WebmillError
from webmill.section import MB

# 64-bit offsets throughout: no column overflows at 2 GB, and kernels compile for one layout.
STRING = pa.large_string()
BYTES = pa.large_binary()

STORE_MARKER = ".webmill-store"
"""The file that marks a folder as a store. No other is written into, and no store is indexed."""

Rows: TypeAlias = pa.Table | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Mapping[str, pa.DataType]
    optional: tuple[str, ...] = ()
    """Columns that are filled with nulls when the rows lack them."""
    scratch: bool = False
    """Lives for one run, as uncompressed Arrow files, and is in no snapshot."""
    internal: bool = False
    """Serves other jobs more than users, so a run's summary leaves it out."""
    open: bool = False
    """Keeps further columns beside the declared ones."""
    sorted_by: str | None = None
    """Each part is in the order of this column, so readers can skip row groups by it."""
    repetitive: tuple[str, ...] = ()
    """Columns with few distinct values, which Parquet stores through a dictionary."""
    row_group_bytes: int = 16 * MB
    compression: str = "zstd"

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self.columns)

    @property
    def required(self) -> list[str]:
        return [name for name in self.columns if name not in self.optional]

    @property
    def earlier(self) -> "Table":
        """The name under which a job reads this table as an earlier snapshot has it."""
        return replace(self, name=f"earlier_{self.name}")

    def only(self, *names: str) -> Self:
        """The same table, for a reader that needs just these columns."""
        return replace(self, columns={name: self.columns[name] for name in names}, open=False)

    def empty(self) -> pa.Table:
        return self.schema.empty_table()

    def conform(self, rows: Rows) -> pa.Table:
        """Give rows this table's columns, in its order and with its types."""
        if not isinstance(rows, pa.Table):
            rows = pa.table({name: self._column(name, values) for name, values in rows.items()})
        given = rows.column_names
        if missing := [name for name in self.required if name not in given]:
            raise WebmillError(
                f"table {self.name} needs the column {', '.join(missing)}; "
                f"found {', '.join(given) or 'none'}"
            )
        columns = {
            name: rows[name].cast(kind) if name in given else pa.nulls(len(rows), kind)
            for name, kind in self.columns.items()
        }
        further = {name: rows[name] for name in given if self.open and name not in columns}
        return pa.table(columns | further)

    def _column(self, name: str, values: Any) -> Any:
        return pa.array(values, self.columns.get(name)) if isinstance(values, list) else values
