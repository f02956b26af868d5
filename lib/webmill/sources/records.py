"""Read the records of a JSONL, CSV or Parquet file, a batch at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.sources.delimited import (
    Wanted,
    column_name,
    has_columns,
    missing_columns,
    read_delimited,
)
from webmill.sources.files import lines, reading
from webmill.sources.formats import format_of
from webmill.sources.listing import Skip

BATCH_BYTES = 16 * MB
SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")

Batch: TypeAlias = pa.Table | list[dict[str, Any]]
"""JSON values need not agree on a type, so JSONL gives dictionaries."""


def read_records(
    path: str, wanted: Wanted, skip: Skip, row_groups: Sequence[int] | None = None
) -> Iterator[Batch]:
    """Column names come in lower case. A record that cannot be read is skipped."""

    def bad_record(line: int, detail: str) -> None:
        skip(f"{path}:{line}", "malformed record", detail)

    with reading(path):
        if format_of(path) == "parquet":
            yield from _read_parquet(path, wanted, row_groups)
        elif format_of(path) == "jsonl":
            yield from _read_jsonl(path, wanted, skip)
        else:
            yield from map(pa.table, read_delimited(path, wanted, bad_record))


def _read_parquet(
    path: str, wanted: Wanted, row_groups: Sequence[int] | None
) -> Iterator[pa.Table]:
    with pq.ParquetFile(
        path, memory_map=True, pre_buffer=False, binary_type=pa.large_binary()
    ) as file:
        names = [column_name(name) for name in file.schema_arrow.names]
        if not has_columns(names, wanted):
            raise missing_columns(path, wanted, names)
        for group in range(file.num_row_groups) if row_groups is None else row_groups:
            metadata = file.metadata.row_group(group)
            batch_count = max(round(metadata.total_byte_size / BATCH_BYTES), 1)
            batch_rows = min(metadata.num_rows // batch_count + 1, 1 << 18)
            for batch in file.iter_batches(batch_rows, [group], use_threads=False):
                yield pa.table(batch).rename_columns(names)


def _read_jsonl(path: str, wanted: Wanted, skip: Skip) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    usable, first_fault = 0, None
    for number, line in enumerate(lines(path), 1):
        if not line.strip():
            continue
        try:
            batch.append(_parse_record(line, wanted))
            usable += 1
        except (ValueError, RecursionError) as error:
            first_fault = first_fault or f"line {number}: {error}"
            skip(f"{path}:{number}", "malformed record", str(error))
        if (size := size + len(line)) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if first_fault and not usable:
        raise WebmillError(f"{path} holds no usable record; {first_fault}")
    yield batch


def _parse_record(line: str, wanted: Wanted) -> dict[str, Any]:
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON at character {error.colno}") from None
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    if SURROGATE_ESCAPE.search(line):  # half of a pair becomes U+FFFD
        halves = json.dumps(record, ensure_ascii=False).encode("utf-16", "surrogatepass")
        record = json.loads(halves.decode("utf-16", "replace"))
    record = {column_name(name): value for name, value in record.items()}
    if not has_columns(list(record), wanted):
        raise ValueError(str(missing_columns("it", wanted, list(record))))
    return record
