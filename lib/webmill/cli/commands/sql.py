"""webmill sql"""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import webmill
from webmill.api.values import plain
from webmill.cli import options
from webmill.cli.text import one_line, print_json

if TYPE_CHECKING:
    import pyarrow as pa


CELL_WIDTH = 100


def sql(
    query: Annotated[
        str, Argument(metavar="QUERY", help="DuckDB's SQL, such as: select count(*) from pages")
    ],
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Query the store's tables."""
    result = webmill.open(store).sql(query)
    if not as_json:
        _print_table(result)
        return
    for batch in result.to_batches(1000):
        for row in batch.to_pylist():
            print_json(row)


def _print_table(result: "pa.Table") -> None:
    """Aligned columns. Long cells are cut on a terminal, and whole in a pipe."""
    width = CELL_WIDTH if sys.stdout.isatty() else sys.maxsize
    columns = []
    for name, column in zip(result.column_names, result.columns, strict=True):
        cells = [
            one_line("" if value is None else str(plain(value)))
            for value in [name, *column.to_pylist()]
        ]
        cells = [cell if len(cell) <= width else f"{cell[: width - 1]}…" for cell in cells]
        widest = min(max(map(len, cells)), CELL_WIDTH)
        columns.append([cell.ljust(widest) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
