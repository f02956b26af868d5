"""How Parquet files are laid out, and a window on their rows. They need not be a store's."""

import glob
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from webmill.api.reader import View
from webmill.api.settings import PathLike
from webmill.api.values import plain
from webmill.errors import UsageError, WebmillError, unknown
from webmill.store.folder import Folder
from webmill.store.parts import Part, reading
from webmill.store.s3 import is_s3

SHOWN_CHARACTERS, SHOWN_ITEMS, SHOWN_BYTES = 200, 8, 12

Files = Mapping[str, Callable[[], AbstractContextManager[pa.NativeFile]]]
"""How to open each file of a table, by its path."""


@dataclass
class ColumnLayout:
    name: str
    type: str
    bytes: int = 0
    uncompressed_bytes: int = 0
    codecs: list[str] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Partition:
    file: str
    rows: int
    row_groups: int
    bytes: int


@dataclass(frozen=True)
class Layout:
    rows: int
    bytes: int
    compression: float
    """The columns' size before the codec, over their size after it."""
    skew: float
    """The rows of the largest file, over those of the average one."""
    columns: list[ColumnLayout]
    partitions: list[Partition]
    sample: list[dict[str, Any]]


@dataclass(frozen=True)
class Window:
    columns: list[str]
    rows: list[dict[str, Any]]
    """Long texts, lists and bytes are cut, and end in an ellipsis."""
    has_more: bool


def parquet_layout(path: PathLike, sample: int = 5) -> Layout:
    """Describe a Parquet file, a folder of them or a glob. A file or a folder may be on S3."""
    return layout(files_at(os.fspath(path)), sample)


def files_of(view: View, table: str) -> Files:
    if table not in view.snapshot.tables:
        raise unknown("table", table, view.snapshot.tables)
    parts = view.snapshot.tables[table]
    return {view.folder.path(part.name): partial(_open_part, view.folder, part) for part in parts}


def files_at(path: str) -> Files:
    if is_s3(path):
        inside = list(map(Folder(path).path, Folder(path).sizes("")))
        paths = [name for name in inside if name.endswith(".parquet")] if inside else [path]
    elif Path(path).is_dir():
        paths = [str(file) for file in Path(path).rglob("[!._]*.parquet") if file.is_file()]
    else:
        paths = [path] if Path(path).exists() else glob.glob(path, recursive=True)  # noqa: PTH207
    if not paths:
        raise WebmillError(f"there is no Parquet file at {path}")
    return {name: partial(_open_path, name) for name in sorted(paths)}


def layout(files: Files, sample: int) -> Layout:
    columns: dict[str, ColumnLayout] = {}
    partitions = []
    for path, opening in files.items():
        with opening() as source:
            file = pq.ParquetFile(source)
            partitions.append(
                Partition(path, file.metadata.num_rows, file.num_row_groups, source.size())
            )
            if columns and set(columns) != set(file.schema_arrow.names):
                raise UsageError(f"{path} has other columns than {partitions[0].file}")
            _add_up_columns(file, columns)
    counts = [partition.rows for partition in partitions]
    stored = sum(column.bytes for column in columns.values())
    uncompressed = sum(column.uncompressed_bytes for column in columns.values())
    return Layout(
        rows=sum(counts),
        bytes=sum(partition.bytes for partition in partitions),
        compression=uncompressed / stored if stored else 1.0,
        skew=max(counts) * len(counts) / sum(counts) if any(counts) else 1.0,
        columns=list(columns.values()),
        partitions=partitions,
        sample=window(files, 0, sample).rows,
    )


def window(files: Files, offset: int, limit: int, column: str = "", contains: str = "") -> Window:
    if offset < 0 or limit < 0:
        raise UsageError("the offset and the number of rows must be 0 or more")
    found = rows_from(files, offset, limit + 1, column, contains)
    columns = [_python(values) for values in found[:limit].columns]
    rows = [
        dict(zip(found.column_names, map(_cut, row), strict=True))
        for row in zip(*columns, strict=True)
    ]
    return Window(found.column_names, rows, len(found) > limit)


def rows_from(
    files: Files, offset: int, limit: int, column: str = "", contains: str = ""
) -> pa.Table:
    """Rows in their stored order, perhaps only those with some text in a column, in any case."""
    pieces = []
    for opening in files.values():
        with opening() as source:
            file = pq.ParquetFile(source, page_checksum_verification=True)
            pieces.append(file.schema_arrow.empty_table())
            for group in range(file.num_row_groups):
                kept = _containing(file, group, column, contains) if contains else None
                count = file.metadata.row_group(group).num_rows if kept is None else kept.true_count
                if offset < count:
                    rows = file.read_row_group(group)
                    pieces.append((rows if kept is None else rows.filter(kept))[offset:][:limit])
                    if not (limit := limit - len(pieces[-1])):
                        break
                offset = max(offset - count, 0)
        if not limit:
            break
    try:
        return pa.concat_tables(pieces, promote_options="permissive")
    except pa.ArrowException as error:
        raise WebmillError(f"{next(iter(files))} is not part of one table: {error}") from None


def _containing(file: pq.ParquetFile, group: int, column: str, text: str) -> pa.BooleanArray:
    if column not in file.schema_arrow.names:
        raise unknown("column", column, file.schema_arrow.names)
    values = file.read_row_group(group, [column])[column]
    if pa.types.is_nested(values.type) or pa.types.is_large_binary(values.type):
        raise UsageError(f"{column} holds lists or bytes: choose a column of texts or numbers")
    found = pc.match_substring(values.cast(pa.large_string()), text, ignore_case=True)
    return found.combine_chunks()


def _add_up_columns(file: pq.ParquetFile, columns: dict[str, ColumnLayout]) -> None:
    """A list or a struct is stored as one chunk for each of its leaves."""
    owners = [
        columns.setdefault(column.name, ColumnLayout(column.name, _type_name(column.type)))
        for column in file.schema_arrow
        for _ in range(_leaves(column.type))
    ]
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        for leaf, owner in enumerate(owners):
            chunk = group.column(leaf)
            owner.bytes += chunk.total_compressed_size
            owner.uncompressed_bytes += chunk.total_uncompressed_size
            owner.codecs = sorted({*owner.codecs, chunk.compression})
            owner.encodings = sorted({*owner.encodings, *chunk.encodings})


def _leaves(kind: pa.DataType) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_leaves(kind.field(n).type) for n in range(kind.num_fields)) or 1


def _type_name(kind: pa.DataType) -> str:
    return str(kind).replace("large_", "").replace("<element: ", "<")


def _python(values: pa.ChunkedArray) -> list[Any]:
    try:
        return list(values.to_pylist())
    except (ValueError, OverflowError):  # a time that Python cannot hold, such as in nanoseconds
        printed = (values[n : n + 1].combine_chunks() for n in range(len(values)))
        return [one.to_string(skip_new_lines=True)[1:-1] for one in printed]


def _cut(value: Any) -> Any:
    if isinstance(value, str) and len(value) > SHOWN_CHARACTERS:
        return f"{value[:SHOWN_CHARACTERS]}…"
    if isinstance(value, bytes):
        return value[:SHOWN_BYTES].hex() + f"… {len(value):,} bytes" * (len(value) > SHOWN_BYTES)
    if isinstance(value, list | tuple):
        return [*map(_cut, value[:SHOWN_ITEMS]), *["…"] * (len(value) > SHOWN_ITEMS)]
    if isinstance(value, dict):
        return {key: _cut(inner) for key, inner in value.items()}
    return plain(value)


@contextmanager
def _open_part(folder: Folder, part: Part) -> Iterator[pa.NativeFile]:
    with reading(folder, part):
        yield folder.open(part.name)


@contextmanager
def _open_path(path: str) -> Iterator[pa.NativeFile]:
    folder, name = os.path.split(path)
    try:
        yield Folder(folder).open(name)
    except (OSError, pa.ArrowException) as error:
        raise WebmillError(f"{path} cannot be read as Parquet: {error}") from None
