"""Print the rows of a table: as columns to read, or as JSON."""

import sys
from typing import TYPE_CHECKING, Any

from webmill.cli.columns import print_columns
from webmill.cli.text import print_json

if TYPE_CHECKING:
    import pyarrow as pa


def print_table(rows: "pa.Table", as_json: bool, when_empty: str) -> None:
    if as_json:
        for batch in rows.to_batches(1000):
            for row in batch.to_pylist():
                print_json(row)
    elif len(rows):
        print_columns(
            [rows.column_names, *([*map(_cell, row.values())] for row in rows.to_pylist())]
        )
    else:
        print(when_empty, file=sys.stderr)


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)
