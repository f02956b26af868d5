"""What a hidden-web crawl has seen so far, as a matrix of pages and words."""

from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import flatten, numbers
from webmill.kernel import Array


class Evidence(NamedTuple):
    counts: csr_array
    is_example: Array
    is_result: Array
    """The rows that are neither are counter-examples."""
    listings: Array
    """How many searches listed each page, and at least 1."""

    @classmethod
    def of(cls, results: pa.Table, listings: Array, word_count: int) -> Self:
        (words, offsets), counts = flatten(results["words"]), flatten(results["counts"])[0]
        cells = (numbers(counts).astype(np.float32), numbers(words), offsets.astype(np.int32))
        is_result = numbers(pc.not_equal(results["url"], ""))
        is_example = numbers(results["is_accepted"]) & ~is_result
        return cls(csr_array(cells, (len(results), word_count)), is_example, is_result, listings)

    def with_cells(self, values: Array) -> csr_array:
        return csr_array((values, self.counts.indices, self.counts.indptr), self.counts.shape)

    def totals(self, rows: Array) -> Array:
        """How often each word occurs in some pages."""
        return np.asarray(rows.astype(np.float32) @ self.counts)

    def holders(self, rows: Array) -> Array:
        """How many of some pages hold each word."""
        return np.asarray(rows.astype(np.float32) @ self.with_cells(np.ones_like(self.counts.data)))

    def by_cell(self, values: Array) -> Array:
        """A value for each page, repeated for each of its words."""
        return np.repeat(values.astype(np.float32), np.diff(self.counts.indptr))

    def unit_vectors(self, rarity: Array) -> Any:
        weights = (1 + np.log(self.counts.data)) * rarity.astype(np.float32)[self.counts.indices]
        lengths = np.sqrt(self.with_cells(weights**2) @ np.ones(len(rarity), np.float32))
        return self.with_cells(weights / self.by_cell(np.maximum(lengths, 1e-9)))
