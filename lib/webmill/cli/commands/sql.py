"""webmill sql"""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import webmill
from webmill.cli import options
from webmill.cli.columns import print_columns
from webmill.cli.text import one_line, print_json
from webmill.tabular.values import plain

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
    """Long cells are cut on a terminal. A pipe gets them whole, between tabs."""
    rows = [
        result.column_names,
        *zip(*(column.to_pylist() for column in result.columns), strict=True),
    ]
    cells = [
        [one_line("" if value is None else str(plain(value))) for value in row] for row in rows
    ]
    if sys.stdout.isatty():
        print_columns([[_cut(cell) for cell in row] for row in cells])
    else:
        print(*map("\t".join, cells), sep="\n")


def _cut(cell: str) -> str:
    return cell if len(cell) <= CELL_WIDTH else f"{cell[: CELL_WIDTH - 1]}…"
