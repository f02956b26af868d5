"""How a table's Parquet files are laid out."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from webmill.errors import UsageError
from webmill.tabular.files import Files
from webmill.tabular.window import window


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
