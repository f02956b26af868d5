"""Write and read parts: the immutable files that a table is made of."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from secrets import token_hex
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from webmill.errors import WebmillError
from webmill.section import KB
from webmill.store.folder import Folder
from webmill.table import BYTES, STRING, Table

CODED_BATCH = 16_384  # values; at Parquet's 1,024, lists of short strings take a fifth longer
USUAL_FOOTER_BYTES = 64 * KB
RUN_NAME = re.compile(r"\d{8}T\d{6}[0-9a-f]{4}")
STORED_NAME = re.compile(rf"data/[^/]+/({RUN_NAME.pattern})-\d{{5,}}-[0-9a-f]{{8}}\.parquet")


class Part(NamedTuple):
    name: str
    partition: int
    rows: int
    size: int
    """Bytes in memory, which is what tasks are planned by."""
    digest: str
    """A hash of the file; empty for a scratch part."""
    footer: str = ""
    """A hash of the file's footer, which Parquet's own checksums leave out."""

    @property
    def is_scratch(self) -> bool:
        return not self.digest


def write_part(folder: Folder, run: str, table: Table, partition: int, rows: pa.Table) -> Part:
    """Write rows under a name unique to this attempt. Only a snapshot makes the file count."""
    stem, digest, footer = f"{partition:05d}-{token_hex(4)}", "", ""
    if table.scratch:
        name = f"runs/{run}/{table.name}-{stem}.arrow"
        with folder.create(name) as file, pa.ipc.new_stream(file, rows.schema) as writer:
            writer.write_table(rows)
    else:
        name = f"data/{table.name}/{run}-{stem}.parquet"
        content = _parquet(table, rows)
        digest, footer = xxh3_128_hexdigest(content), _hash_of_footer(pa.BufferReader(content))
        with folder.create(name) as file:
            file.write(content)
    return Part(name, partition, len(rows), rows.nbytes, digest, footer)


def run_of(name: str) -> str | None:
    """The run that wrote a stored part; None for a file that webmill did not name."""
    match = STORED_NAME.fullmatch(name)
    return match[1] if match else None


def read_parts(
    folder: Folder, table: Table, parts: Sequence[Part], where: pc.Expression | None = None
) -> pa.Table:
    """Read the table's columns from some parts, in their order."""
    columns = None if table.open else list(table.columns)
    pieces = [
        read_part(folder, part, columns)
        if where is None
        else _read_where(folder, part, columns, where, table.repetitive)
        for part in parts
    ]
    return pa.concat_tables(pieces) if pieces else table.empty()


def _read_where(
    folder: Folder,
    part: Part,
    columns: list[str] | None,
    where: pc.Expression,
    repetitive: Sequence[str],
) -> pa.Table:
    """Repeated strings are spelt out only for the rows that are wanted."""
    if part.is_scratch or not repetitive:
        return read_part(folder, part, columns).filter(where)
    with reading(folder, part):
        schema = open_parquet(folder, part).schema_arrow
        coded = [
            field.name for field in schema if field.name in repetitive and field.type == STRING
        ]
        rows = open_parquet(folder, part, coded).read(columns, use_threads=False).filter(where)
    return rows.cast(pa.schema(map(schema.field, rows.column_names)))


def read_part(folder: Folder, part: Part, columns: list[str] | None = None) -> pa.Table:
    with reading(folder, part):
        if not part.is_scratch:
            return open_parquet(folder, part).read(columns, use_threads=False)
        rows = pa.ipc.open_stream(folder.open(part.name)).read_all()
        return rows.select(columns) if columns else rows


def read_schema(folder: Folder, part: Part) -> pa.Schema:
    with reading(folder, part):
        return open_parquet(folder, part).schema_arrow


def open_parquet(folder: Folder, part: Part, coded: list[str] | None = None) -> pq.ParquetFile:
    file = folder.open(part.name)
    if part.footer and _hash_of_footer(file) != part.footer:  # Arrow may abort on a damaged one
        raise pa.ArrowInvalid("its footer is not what was written")
    return pq.ParquetFile(
        file,
        read_dictionary=coded,
        pre_buffer=folder.is_remote,
        page_checksum_verification=True,
    )


@contextmanager
def reading(folder: Folder, part: Part) -> Iterator[None]:
    """Name the file in any error that reading it raises."""
    try:
        yield
    except (OSError, pa.ArrowInvalid) as error:
        fault = "missing" if isinstance(error, FileNotFoundError) else f"damaged ({error})"
        raise WebmillError(
            f"{folder.path(part.name)} is {fault}. Rebuild it with: webmill verify --repair"
        ) from error


def _hash_of_footer(file: pa.NativeFile) -> str:
    """A file ends with its footer, that one's size in four bytes, and four letters."""

    def last(count: int) -> bytes:
        return bytes(file.read_at(min(count, file.size()), max(file.size() - count, 0)))

    tail = last(USUAL_FOOTER_BYTES)  # on S3, each read is a request
    size = 8 + int.from_bytes(tail[-8:-4], "little")
    return xxh3_64_hexdigest(tail[-size:] if size <= len(tail) else last(size))


def _parquet(table: Table, rows: pa.Table) -> pa.Buffer:
    encodings = {table.sorted_by: "DELTA_BYTE_ARRAY"} if table.sorted_by else None
    leaves = [
        f"{name}.list.element" if pa.types.is_large_list(table.columns[name]) else name
        for name in table.repetitive
        if name in table.columns
    ]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        rows.schema,
        compression=table.compression,
        use_dictionary=leaves or False,
        column_encoding=encodings,
        write_statistics=[table.sorted_by] if table.sorted_by else False,
        write_page_checksum=True,
        write_batch_size=CODED_BATCH if leaves else None,
    ) as writer:
        for start, end in pairwise(_row_group_bounds(rows, table.row_group_bytes)):
            # In one piece, so that the file's bytes do not depend on how the rows were gathered.
            group = rows.slice(start, end - start).combine_chunks()
            writer.write_table(group, row_group_size=end - start)
    return sink.getvalue()


def _row_group_bounds(rows: pa.Table, group_bytes: int) -> list[int]:
    """Cut rows into groups of about this many bytes, so that reading one row costs that much."""
    sizes = np.full(len(rows), 8 * rows.num_columns)
    for column in rows.columns:
        if column.type in (STRING, BYTES):
            sizes += pc.binary_length(column).fill_null(0).to_numpy()
    groups = np.cumsum(sizes) // group_bytes
    return [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(rows)]
