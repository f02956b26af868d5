"""Print the rows of a table: as columns to read, or as JSON."""

import sys
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from webmill.cli.columns import print_columns, shortened
from webmill.cli.text import one_line, print_json, say
from webmill.tabular.values import to_text

if TYPE_CHECKING:
    import pyarrow as pa


MAX_SHOWN = 1000


def print_table(rows: "pa.Table", as_json: bool, when_empty: str) -> None:
    if as_json:
        _print_records(rows.to_reader(MAX_SHOWN))
    elif len(rows):
        cells = ([*map(_cell, row.values())] for row in rows.to_pylist())
        print_columns([rows.column_names, *cells])
    else:
        say(when_empty)


def print_result(batches: "pa.RecordBatchReader", as_json: bool) -> None:
    """Of a query, however large. A terminal gets its first rows, and a pipe all, between tabs."""
    from webmill.tabular.records import tuples

    if not (names := batches.schema.names):
        return
    if as_json:
        _print_records(batches)
        return
    values = chain([names], chain.from_iterable(map(tuples, batches)))
    rows = ([one_line(to_text(value) or "") for value in row] for row in values)
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in rows)
        return
    print_columns([[*map(shortened, row)] for row in islice(rows, 1 + MAX_SHOWN)])
    if next(rows, None):
        say(f"These are the first {MAX_SHOWN:,} rows. A pipe or webmill export gets all.")


def _print_records(batches: "pa.RecordBatchReader") -> None:
    from webmill.tabular.records import check_names, records

    check_names(batches.schema)
    for record in chain.from_iterable(map(records, batches)):
        print_json(record)


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else to_text(value) or ""
