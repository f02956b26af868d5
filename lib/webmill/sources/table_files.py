"""Read a user's own files as one of webmill's tables."""

import csv
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from webmill.errors import WebmillError
from webmill.sources.delimited import DELIMITERS, find_header
from webmill.sources.files import Skip, lines, reading
from webmill.sources.formats import RECORD_FORMATS, format_of
from webmill.sources.listing import list_files
from webmill.sources.records import read_records
from webmill.table import STRING, Table

LINES_IN_BATCH = 1 << 17


def read_table(location: str, table: Table, skip: Skip) -> Iterator[pa.Table]:
    """A table with one required column can also be read from plain lines, one row each."""
    paths = [file.path for file in list_files(location, lambda *_: None)]
    if Path(location).is_dir():  # as Spark leaves it, with _SUCCESS and the like
        paths = [path for path in paths if not Path(path).name.startswith("_")]
    wanted = [[name] for name in table.required]
    for path in paths:
        kind = format_of(path)
        has_names = kind in RECORD_FORMATS and (kind != "csv" or find_header(path, wanted))
        if len(wanted) == 1 and not has_names:
            batches = _read_lines(path, table)
        else:
            batches = (_as_table(batch, table) for batch in read_records(path, wanted, skip))
        with reading(path):
            yield from (_complete_rows(table.conform(batch), table, path) for batch in batches)


def _as_table(batch: pa.Table | list[dict[str, object]], table: Table) -> pa.Table:
    if isinstance(batch, pa.Table):
        return batch
    columns = {name: [row.get(name) for row in batch] for name in table.columns}
    for name, values in columns.items():
        if table.columns[name] == STRING:
            columns[name] = [None if value is None else str(value) for value in values]
    return pa.table(columns)


def _read_lines(path: str, table: Table) -> Iterator[pa.Table]:
    """A line is one value or, for a column of lists, values between spaces or delimiters."""
    [column] = table.required
    stripped = dropwhile(lambda line: line.startswith(("sep=", "# ")), map(str.strip, lines(path)))
    remaining = filter(None, stripped)
    while batch := list(islice(remaining, LINES_IN_BATCH)):
        if not pa.types.is_large_list(table.columns[column]):
            yield pa.table({column: batch})
        elif format_of(path) == "csv":
            rows = csv.reader(
                (f"{line}\n" for line in batch),
                delimiter=max(DELIMITERS, key="".join(batch).count),
                skipinitialspace=True,
            )
            cells = ([cell.strip() for cell in row if cell.strip()] for row in rows)
            yield pa.table({column: pa.array(filter(None, cells), table.columns[column])})
        else:
            yield pa.table({column: pc.utf8_split_whitespace(pa.array(batch, STRING))})


def _complete_rows(rows: pa.Table, table: Table, path: str) -> pa.Table:
    """Drop empty rows, and refuse a row that has only some of the names that it needs."""
    names = [name for name in table.required if table.columns[name] == STRING and name != "text"]
    for name in names:
        trimmed = pc.ascii_trim_whitespace(rows[name])
        rows = rows.set_column(rows.column_names.index(name), name, trimmed)
    if not any(rows[name].null_count for name in names):
        return rows
    blanks = sum(rows[name].is_null().to_numpy().astype(int) for name in table.required)
    rows = rows.filter(blanks < len(table.required))
    for name in names:
        if rows[name].null_count:
            example = rows.filter(rows[name].is_null()).select(table.required).to_pylist()[0]
            raise WebmillError(f"{path} has a row without {name}: {str(example)[:200]}")
    return rows
