"""Send rows to partitions by their key, in the same way on every runner."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, count_not_after, hash_strings, numbers, offsets_of
from webmill.kernel import Array
from webmill.table import STRING


def place(keys: Column, partitions: int, first_keys: Column | None) -> Array:
    """The partition of each key: by range if first keys are given, else by remainder or hash."""
    if partitions == 1:
        return np.zeros(len(keys), np.int64)
    if pa.types.is_integer(keys.type):
        return numbers(keys.fill_null(0)).astype(np.int64) % partitions
    keys = keys.cast(STRING).fill_null("")  # a null may lie over any bytes
    if first_keys is not None:
        return count_not_after(keys, first_keys) - 1
    return (hash_strings(keys) % np.uint64(partitions)).astype(np.int64)


def split(rows: pa.Table, places: Array) -> list[tuple[int, pa.Table]]:
    """Cut rows into one chunk for each partition that gets any, keeping their order."""
    if np.any(places[1:] < places[:-1]):
        # Narrow integers get NumPy's radix sort.
        narrow = places.astype(np.min_scalar_type(places.max()))
        rows = rows.take(np.argsort(narrow, kind="stable"))
    bounds = pairwise(offsets_of(np.bincount(places)).tolist())
    return [
        (n, rows.slice(start, end - start)) for n, (start, end) in enumerate(bounds) if end > start
    ]


def write_chunk(sink: pa.NativeFile, chunk: pa.Table) -> None:
    with pa.ipc.new_stream(sink, chunk.schema) as writer:
        writer.write_table(chunk)


def chunk_bytes(chunk: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    write_chunk(sink, chunk)
    return bytes(sink.getvalue())


def read_chunks(records: Iterable[tuple[int, bytes | pa.Buffer]]) -> list[pa.Table]:
    """Decode (map task, chunk) records in the order of the tasks, whichever way they arrived."""
    ordered = sorted(records, key=lambda record: record[0])
    return [pa.ipc.open_stream(chunk).read_all() for _, chunk in ordered]
