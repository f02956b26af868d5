"""The operations on sparse matrices that the classifiers share. A row is as a rule a page."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from webmill.arrays import offsets_of, owners
from webmill.kernel import Array, kernel

CELLS_AT_ONCE = 1 << 23
NONE = -1


class Best(NamedTuple):
    """The largest values of each row, falling, and their columns. Spare places hold NONE and 0."""

    columns: Array
    values: Array

    def as_matrix(self, width: int) -> csr_array:
        is_used = self.columns != NONE
        offsets = offsets_of(is_used.sum(axis=1))
        return matrix(self.values[is_used], self.columns[is_used], offsets, width)


def matrix(values: Array, columns: Array, offsets: Array, width: int) -> csr_array:
    parts = values, np.asarray(columns, np.int32), np.asarray(offsets, np.int32)
    return csr_array(parts, shape=(len(offsets) - 1, width))


def tally(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    """How often each pair occurs."""
    pairs = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), pairs), shape=shape)


def with_values(cells: csr_array, values: Array) -> csr_array:
    return csr_array((values, cells.indices, cells.indptr), shape=cells.shape)


def ones(cells: csr_array) -> csr_array:
    return with_values(cells, np.ones(cells.nnz, np.float32))


def frequencies(cells: csr_array) -> Array:
    """How many rows have each column."""
    return np.bincount(cells.indices, minlength=cells.shape[1])


def scaled_rows(cells: csr_array, factors: Array) -> csr_array:
    spread = np.repeat(factors.astype(cells.dtype), np.diff(cells.indptr))
    return with_values(cells, cells.data * spread)


def shares(cells: csr_array) -> csr_array:
    """Each row scaled to a sum of 1."""
    return scaled_rows(cells, 1 / np.maximum(cells.sum(axis=1), 1e-30))


def unit_rows(cells: csr_array) -> csr_array:
    squares = with_values(cells, np.square(cells.data)) @ np.ones(cells.shape[1], cells.dtype)
    return scaled_rows(cells, 1 / np.sqrt(np.maximum(squares, 1e-30)))


def only(cells: csr_array, is_kept: Array) -> csr_array:
    """Without the entries that are not kept."""
    if is_kept.all():
        return cells
    offsets = np.searchsorted(kept := np.flatnonzero(is_kept), cells.indptr)
    return matrix(cells.data[kept], cells.indices[kept], offsets, cells.shape[1])


def renumbered(cells: csr_array, numbers: Array, width: int) -> csr_array:
    """Column c becomes column numbers[c], or is dropped if that is NONE."""
    columns = numbers.astype(np.int32).take(cells.indices)
    return only(matrix(cells.data, columns, cells.indptr, width), columns != NONE)


def placed(cells: csr_array, rows: Array, height: int) -> csr_array:
    """Row r becomes row rows[r] of a taller matrix."""
    return csr_array(tally(rows, np.arange(len(rows)), (height, len(rows))) @ cells)


def values_at(cells: csr_array, columns: Array) -> Array:
    """For each row, the values in some columns of its own. That of NONE is 0."""
    if not columns.size:
        return np.zeros(columns.shape)
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    found = cells[rows, np.maximum(columns, 0).ravel()].reshape(columns.shape)
    return np.where(columns == NONE, 0.0, found)


def row_batches(rows: int, width: int) -> Iterator[slice]:
    """Few enough rows at a time that they fit in memory if they are full. Never no batch."""
    step = max(CELLS_AT_ONCE // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def products(vectors: csr_array, others: csr_array) -> Iterator[Array]:
    """The dot products of each vector with each of the others, in dense batches of rows."""
    is_small = others.shape[0] * others.shape[1] <= CELLS_AT_ONCE
    by_column = others.T.toarray(order="C") if is_small else csr_array(others.T)
    for batch in row_batches(vectors.shape[0], others.shape[0]):
        is_all = batch.start == 0 and batch.stop >= vectors.shape[0]  # and a slice would copy
        found = (vectors if is_all else vectors[batch]) @ by_column
        yield found if is_small else found.toarray()


def best_product(left: csr_array, right: csr_array, k: int) -> csr_array:
    """The product, with only the k largest values of each row."""
    width = right.shape[1]
    batches = (best(left[rows] @ right, k) for rows in row_batches(left.shape[0], width))
    return csr_array(vstack([batch.as_matrix(width) for batch in batches]))


def best(cells: csr_array | Array, k: int) -> Best:
    """Ties go to the lower column. Of a sparse matrix, only the entries count."""
    height, width = cells.shape
    if isinstance(cells, np.ndarray):
        columns, offsets = np.tile(np.arange(width, dtype=np.int32), height), np.arange(height + 1)
        cells = matrix(cells.ravel(), columns, offsets * width, width)
    found = Best(np.full((height, k), NONE, np.int32), np.zeros((height, k)))
    columns, values = np.array(cells.indices, np.int32), np.array(cells.data, np.float64)
    _insert_best(cells.indptr.astype(np.int64), columns, values, *found)
    return found


def heaviest(cells: csr_array, k: int) -> csr_array:
    """Only about the k entries of each row that are furthest from 0, for a k too large for best."""
    sizes, least = np.abs(cells.data), np.zeros(cells.shape[0], cells.dtype)
    long_rows = np.flatnonzero(np.diff(cells.indptr) > k)
    for row in long_rows:
        least[row] = np.partition(sizes[cells.indptr[row] : cells.indptr[row + 1]], -k)[-k]
    return only(cells, sizes >= least[owners(cells.indptr)]) if len(long_rows) else cells


@kernel
def _insert_best(offsets: Array, columns: Array, values: Array, places: Array, top: Array) -> None:
    k = top.shape[1]
    for row in range(len(top)):
        for at in range(offsets[row], offsets[row + 1]):
            column, value, place = columns[at], values[at], min(at - offsets[row], k)
            while place > 0 and (
                value > top[row, place - 1]
                or (value == top[row, place - 1] and column < places[row, place - 1])
            ):
                place -= 1
                if place + 1 < k:
                    places[row, place + 1] = places[row, place]
                    top[row, place + 1] = top[row, place]
            if place < k:
                places[row, place], top[row, place] = column, value
