"""Write a stream of rows as Parquet, JSON lines or CSV. Each writer returns the count of rows."""

from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from webmill.section import MB
from webmill.table import STRING
from webmill.tabular.records import check_names, json_lines, texts

ROW_GROUP_BYTES = 32 * MB
# What starts a formula, in ASCII or full width, even after blanks that a spreadsheet trims.
FORMULA = r"^([\t\r]|[\s\p{Z}]*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])"


def write_parquet(rows: pa.RecordBatchReader, file: BinaryIO) -> int:
    check_names(rows.schema)
    count = 0
    with pq.ParquetWriter(file, rows.schema, compression="zstd") as writer:
        for group in _row_groups(rows):
            writer.write_table(group)
            count += len(group)
    return count


def write_jsonl(rows: pa.RecordBatchReader, file: BinaryIO) -> int:
    check_names(rows.schema)
    count = 0
    for batch in rows:
        file.write("".join(f"{line}\n" for line in json_lines(batch)).encode())
        count += len(batch)
    return count


def write_csv(rows: pa.RecordBatchReader, file: BinaryIO, delimiter: str = ",") -> int:
    """Text that a spreadsheet would run gets an apostrophe in front. Numbers stay numbers."""
    check_names(rows.schema)
    names = _inert(pa.array(rows.schema.names, STRING)).to_pylist()
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter)

    def write(columns: list[pa.Array]) -> None:
        pyarrow.csv.write_csv(pa.table(columns, names), sink := pa.BufferOutputStream(), options)
        file.write(sink.getvalue())

    write([pa.array([name]) for name in names])
    count = 0
    for batch in rows:
        write([_cells(column) for column in batch.columns])
        count += len(batch)
    return count


def _cells(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column
    if pa.types.is_boolean(kind):
        return column
    if kind not in (pa.string(), STRING):
        column = pa.array(texts(column), STRING)
    return _inert(column)


def _inert(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, FORMULA, r"'\1", max_replacements=1)


def _row_groups(rows: pa.RecordBatchReader) -> Iterator[pa.Table]:
    batches, size = [], 0
    for batch in rows:
        batches.append(batch)
        if (size := size + batch.nbytes) >= ROW_GROUP_BYTES:
            yield pa.Table.from_batches(batches)
            batches, size = [], 0
    if batches:
        yield pa.Table.from_batches(batches)
