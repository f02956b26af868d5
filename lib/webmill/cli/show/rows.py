"""Print the rows of a table: as columns to read, or as JSON."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from webmill.cli.columns import print_columns, shortened
from webmill.cli.text import one_line, safe_json, say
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
    if not (names := batches.schema.names):
        return
    if as_json:
        _print_records(batches)
        return
    rows = chain([[*map(one_line, names)]], chain.from_iterable(map(_rows_as_text, batches)))
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in rows)
        return
    print_columns([[*map(shortened, row)] for row in islice(rows, 1 + MAX_SHOWN)])
    if next(rows, None):
        say(f"These are the first {MAX_SHOWN:,} rows. A pipe or webmill export gets all.")


def _rows_as_text(batch: "pa.RecordBatch") -> Iterator[Sequence[str]]:
    from webmill.tabular.records import texts

    columns = ([one_line(text or "") for text in texts(column)] for column in batch.columns)
    return zip(*columns, strict=True)


def _print_records(batches: "pa.RecordBatchReader") -> None:
    from webmill.tabular.records import check_names, json_lines

    check_names(batches.schema)
    for batch in batches:
        sys.stdout.write("".join(f"{safe_json(line)}\n" for line in json_lines(batch)))


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else to_text(value) or ""
