"""Read the records of a JSONL, CSV or Parquet file, a batch at a time."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from webmill.section import MB
from webmill.sources.columns import (
    Wanted,
    check_names,
    column_name,
    has_columns,
    missing_columns,
)
from webmill.sources.delimited import read_delimited
from webmill.sources.files import (
    ContentError,
    Skip,
    is_remote,
    open_bytes,
    open_stored,
    printable,
    read_up_to,
    reading,
)
from webmill.sources.formats import compression_of, format_of
from webmill.sources.json_lines import parse_line, split_lines
from webmill.table import BYTES, STRING

BATCH_BYTES = 16 * MB
BATCH_ROWS = 1 << 18
LINES_TO_TRY = 1000
ROW_BYTES = 200  # what a row weighs besides its block
MAX_PACKED_PARQUET = 1024 * MB

Rows: TypeAlias = list[dict[str, Any]]
Batch: TypeAlias = pa.Table | Rows
"""JSON values need not agree on a type, so JSONL gives dictionaries."""


def read_records(path: str, wanted: Wanted, skip: Skip) -> Iterator[Batch]:
    """Column names come in lower case. A record that cannot be read is skipped."""
    with reading(path):
        if format_of(path) == "parquet":
            yield from read_parquet(path, wanted, BATCH_BYTES)
        elif format_of(path) == "jsonl":
            lines = check_lines(split_lines(path, BATCH_BYTES, skip), path, wanted)
            for batch in in_batches(lines, BATCH_BYTES):
                yield parse_blocks(batch, parse_line, path, wanted, skip)
        else:
            yield from read_delimited(path, wanted, BATCH_BYTES, BATCH_BYTES, skip)


def in_batches(rows: Iterable[dict[str, Any]], batch_bytes: int) -> Iterator[Rows]:
    """Gather rows that have a `block` of bytes. Those before a fault still arrive."""
    batch, size = [], 0
    try:
        for row in rows:
            batch.append(row)
            if (size := size + len(row["block"]) + ROW_BYTES) >= batch_bytes:
                yield batch
                batch, size = [], 0
    except (OSError, pa.ArrowException):
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def check_lines(
    rows: Iterator[dict[str, Any]], path: str, wanted: Wanted
) -> Iterator[dict[str, Any]]:
    """Refuse a file in whose first lines there is not one record."""
    head, fault = [], ""
    for row in rows:
        head.append(row)
        try:
            _require(parse_line(row["block"]), wanted)
        except ValueError as error:
            fault = fault or f"line {row['line']}: {error}"
        else:
            return chain(head, rows)
        if len(head) == LINES_TO_TRY:
            break
    if fault:
        raise ContentError(f"{printable(path)} holds no usable record; {fault}")
    return rows


def parse_blocks(
    rows: Rows, parse: Callable[[bytes], dict[str, Any]], path: str, wanted: Wanted, skip: Skip
) -> Rows:
    records = []
    for row in rows:
        try:
            records.append(_require(parse(row["block"]), wanted))
        except ValueError as error:
            skip(f"{printable(path)}:{row['line']}", "malformed record", str(error))
    return records


def open_parquet(path: str) -> pq.ParquetFile:
    if compression_of(path):  # the format needs to seek
        with open_bytes(path) as file:
            source = pa.BufferReader(read_up_to(file, MAX_PACKED_PARQUET))
            if file.read(1):
                raise ContentError(f"{printable(path)} is over 1 GB when unpacked: unpack it first")
    else:
        source = open_stored(path) if is_remote(path) else pa.memory_map(os.fsencode(path))
    return pq.ParquetFile(source, pre_buffer=False, binary_type=pa.large_binary())


def read_parquet(
    path: str, wanted: Wanted, batch_bytes: int, start: int = 0, end: int | None = None
) -> Iterator[pa.Table]:
    """The rows of the row groups from start to end."""
    with open_parquet(path) as file:
        names = [column_name(name) for name in file.schema_arrow.names]
        check_names(path, names, wanted)
        for groups in row_group_runs(file, batch_bytes // 2, start, end):
            batch_count = max(round(groups.size / batch_bytes), 1)
            batch_rows = min(groups.rows // batch_count + 1, BATCH_ROWS)
            for batch in file.iter_batches(batch_rows, groups.numbers, use_threads=False):
                yield _valid(pa.table(batch).rename_columns(names))


class RowGroups(NamedTuple):
    numbers: range
    rows: int
    size: int


def row_group_runs(
    file: pq.ParquetFile, least_bytes: int, start: int = 0, end: int | None = None
) -> Iterator[RowGroups]:
    """Neighbouring row groups, so that small ones cost no more than large ones."""
    rows, size, end = 0, 0, end or file.num_row_groups
    for number in range(start, end):
        group = file.metadata.row_group(number)
        rows, size = rows + group.num_rows, size + group.total_byte_size
        if size >= least_bytes or number + 1 == end:
            yield RowGroups(range(start, number + 1), rows, size)
            start, rows, size = number + 1, 0, 0


def _valid(rows: pa.Table) -> pa.Table:
    """Parquet's reader takes any bytes for UTF-8, and Spark writes any."""
    for place, column in enumerate(rows.columns):
        try:
            column.validate(full=True)
        except pa.ArrowInvalid:
            written = column.cast(BYTES).to_pylist()
            mended = [None if cell is None else cell.decode(errors="replace") for cell in written]
            rows = rows.set_column(place, rows.column_names[place], pa.array(mended, STRING))
    return rows


def _require(record: dict[str, Any], wanted: Wanted) -> dict[str, Any]:
    if not has_columns(record, wanted):
        raise ValueError(str(missing_columns("it", wanted, list(record))))
    return record
