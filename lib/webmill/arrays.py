"""Move between Arrow columns and the flat NumPy arrays that kernels work on."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.kernel import Array, inline, kernel
from webmill.table import BYTES, STRING

Column: TypeAlias = pa.Array | pa.ChunkedArray

FNV_BASIS, FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def whole(column: Column) -> pa.Array:
    """The column as one array, copied only if it is in several pieces."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def numbers(column: Column) -> Array:
    """A writable copy of a column without nulls. Read-only arrays would compile kernels anew."""
    return np.array(whole(column).to_numpy(zero_copy_only=False))


def buffers(strings: Column) -> tuple[Array, Array]:
    """The bytes of strings or binaries, and the offset where each starts and the last ends."""
    array = whole(strings)
    if array.type not in (STRING, BYTES):
        array = array.cast(BYTES)
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets or bytes(8), np.int64, len(array) + 1, 8 * array.offset)
    content = np.frombuffer(data or b"", np.uint8)
    bounds.flags.writeable = content.flags.writeable = False
    return content, bounds


def from_buffers(data: Array, offsets: Array, kind: pa.DataType = STRING) -> pa.Array:
    return pa.Array.from_buffers(
        kind, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )


def gather_strings(data: Array, starts: Array, ends: Array) -> pa.Array:
    """The strings data[start:end] of UTF-8 text, less any character that is cut through."""
    data = data.view()
    data.flags.writeable = False
    return from_buffers(*_gather(data, np.array(starts), np.array(ends)))


def offsets_of(sizes: Array | Sequence[int]) -> Array:
    """Where each of some consecutive runs starts, and where the last ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def owners(offsets: Array) -> Array:
    """For each element of some consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of some ranges, one range after another."""
    offsets = offsets_of(sizes)
    return np.asarray(np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes))


def lists(offsets: Array, values: Column | Array) -> pa.Array:
    return pa.LargeListArray.from_arrays(offsets, whole(values))


def group_into_lists(values: Column, owner: Array, count: int) -> pa.Array:
    """Cut values into count lists, given the ascending number of each value's list."""
    return lists(offsets_of(np.bincount(owner, minlength=count)), values)


def flatten(column: Column) -> tuple[pa.Array, Array]:
    """The elements of a column of lists, and the offsets of the lists among them."""
    array = whole(column)
    return array.flatten(), offsets_of(numbers(pc.list_value_length(array).fill_null(0)))


def encode(column: Column) -> tuple[Array, pa.Array]:
    """Number the distinct values in the order of their first rows: (codes, values)."""
    encoded = pc.dictionary_encode(whole(column))
    return numbers(encoded.indices), encoded.dictionary


def first_rows(codes: Array) -> Array:
    """The first row with each distinct code, in the order of the rows."""
    numbered = encode(pa.array(codes))[0]
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbered), prepend=-1))


def distinct_rows(rows: pa.Table) -> pa.Table:
    """Each row once, in the order in which they first appear."""
    numbered = rows.append_column("#", [np.arange(len(rows))])
    firsts = numbered.group_by(rows.column_names, use_threads=False).aggregate([("#", "min")])
    return firsts.sort_by("#_min").select(rows.column_names)


def sums_by(rows: pa.Table, *keys: str) -> pa.Table:
    """A row for each distinct value of the keys, with the sum of every other column."""
    amounts = [name for name in rows.column_names if name not in keys]
    sums = rows.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in amounts])
    return sums.rename_columns([*keys, *amounts])


def chain_ends(onward: Array) -> Array:
    """Where each row's chain ends, or -1 if it runs into a loop. onward is its next row, or -1."""
    last = np.where(onward < 0, np.arange(len(onward)), onward)
    for _ in range(len(onward).bit_length()):  # each pass doubles the hops
        last = last[last]
    return np.where(onward[last] < 0, last, -1)


def sort_order(strings: Column) -> tuple[Array, Array]:
    """The rows in byte order, and the place of each row in that order."""
    order = numbers(pc.sort_indices(strings)).astype(np.int64)
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    return order, place


def join(*parts: Column | str, separator: str = "") -> Column:
    """Concatenate strings row by row. A null counts as empty."""
    columns = [pa.scalar(part, STRING) if isinstance(part, str) else part for part in parts]
    glue = pa.scalar(separator, STRING)
    return pc.binary_join_element_wise(*columns, glue, null_handling="replace")


def hash_strings(strings: Column) -> Array:
    """A 64-bit hash of each string, the same in every process and on every machine."""
    return _hash_strings(*buffers(strings))


def count_not_after(strings: Column, ordered: Column) -> Array:
    """For each string, how many of the ordered strings come before it or equal it."""
    return _search(*buffers(strings), *buffers(ordered), False)


def find_sorted(strings: Column, ordered: Column) -> Array:
    """For each string, its row among the ordered strings, or -1."""
    return _search(*buffers(strings), *buffers(ordered), True)


@inline
def scramble(value: np.uint64) -> np.uint64:
    """Spread every bit of a word over all the others."""
    value = (value ^ (value >> np.uint64(32))) * GOLDEN_RATIO
    return value ^ (value >> np.uint64(29))


@kernel
def _gather(data: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    offsets = np.zeros(starts.size + 1, np.int64)
    for row in range(starts.size):
        while starts[row] < ends[row] and data[starts[row]] & 0xC0 == 0x80:
            starts[row] += 1
        end = ends[row]
        while starts[row] < end < data.size and data[end] & 0xC0 == 0x80:
            end -= 1
        offsets[row + 1] = offsets[row] + max(end - starts[row], 0)
    gathered = np.empty(offsets[-1], np.uint8)
    for row in range(starts.size):
        source, target = np.uint64(starts[row]), np.uint64(offsets[row])
        for step in range(np.uint64(offsets[row + 1] - offsets[row])):
            gathered[target + step] = data[source + step]
    return gathered, offsets


@kernel
def _hash_strings(data: Array, offsets: Array) -> Array:
    hashes = np.empty(offsets.size - 1, np.uint64)
    for row in range(hashes.size):
        value = FNV_BASIS
        for at in range(offsets[row], offsets[row + 1]):
            value = (value ^ np.uint64(data[np.uint64(at)])) * FNV_PRIME
        hashes[row] = scramble(value)
    return hashes


@kernel
def _search(data: Array, offsets: Array, keys: Array, key_offsets: Array, exact: bool) -> Array:
    rows = np.empty(offsets.size - 1, np.int64)
    for row in range(rows.size):
        start, size = offsets[row], offsets[row + 1] - offsets[row]
        low, high, equal = 0, key_offsets.size - 1, False
        # URLs share long prefixes. What both ends of the range share need not be compared again.
        low_shared = high_shared = 0
        while low < high:
            middle = (low + high) >> 1
            key, key_size = key_offsets[middle], key_offsets[middle + 1] - key_offsets[middle]
            shared, shorter = min(low_shared, high_shared), min(size, key_size)
            while shared < shorter and data[start + shared] == keys[key + shared]:
                shared += 1
            if keys[key + shared] < data[start + shared] if shared < shorter else key_size <= size:
                low, low_shared, equal = middle + 1, shared, shared == size
            else:
                high, high_shared = middle, shared
        rows[row] = (low - 1 if equal else -1) if exact else low
    return rows
