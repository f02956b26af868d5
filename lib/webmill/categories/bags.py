"""Pages as bags of features. A feature is a term in a field, such as title:mill, or a bare word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, hstack, vstack

from webmill.arrays import Column, encode, join, lists, numbers, offsets_of, whole
from webmill.categories.sparse import NONE, frequencies, matrix, renumbered
from webmill.kernel import Array
from webmill.table import STRING

WORD = ""
"""The field of the main text."""
CONSTANT = "constant"
"""A field with one feature that every page has, whose weight is a linear classifier's bias."""
BIAS = f"{CONSTANT}:"


@dataclass(frozen=True)
class Bags:
    features: pa.Array
    counts: csr_array
    """A row for each page, and a column for each feature."""

    @classmethod
    def of_field(cls, field: str, terms: Column, counts: csr_array) -> Self:
        return cls(whole(join(f"{field}:", terms) if field else terms), counts)

    @classmethod
    def beside(cls, parts: Sequence[Self]) -> Self:
        """Different fields of the same pages."""
        features = pa.concat_arrays([part.features for part in parts])
        return cls(features, csr_array(hstack([part.counts for part in parts], format="csr")))

    @classmethod
    def from_rows(cls, rows: pa.Table) -> Self:
        """The pages of each row, one after another."""
        blocks = [
            {name: rows[name][n].values for name in rows.column_names} for n in range(len(rows))
        ]
        codes, features = encode(pa.chunked_array([one["features"] for one in blocks], STRING))
        firsts = offsets_of([len(one["features"]) for one in blocks])
        counts = [
            matrix(
                numbers(one["counts"]),
                codes[first:].take(one["columns"].to_numpy()),
                numbers(one["offsets"]),
                len(features),
            )
            for one, first in zip(blocks, firsts, strict=False)
        ]
        return cls(features, counts[0] if len(counts) == 1 else csr_array(vstack(counts)))

    def as_row(self) -> dict[str, pa.Array]:
        """All the pages as one row, which names each feature only once."""
        counts = self.counts
        parts = {"offsets": counts.indptr, "columns": counts.indices, "counts": counts.data}
        return {
            name: lists(np.array([0, len(values)]), values)
            for name, values in ({"features": self.features} | parts).items()
        }

    def take(self, rows: Array) -> Self:
        """Some of the pages, and only their features."""
        some = type(self)(self.features, self.counts[rows])
        return some.keeping(frequencies(some.counts) > 0)

    def keeping(self, is_kept: Array) -> Self:
        places = np.where(is_kept, np.cumsum(is_kept) - 1, NONE)
        counts = renumbered(self.counts, places, int(is_kept.sum()))
        return type(self)(self.features.filter(is_kept), counts)

    def is_in(self, field: str) -> Array:
        """For each feature, whether it is of this field."""
        return numbers(pc.starts_with(self.features, f"{field}:")) if field else self._is_word

    @cached_property
    def _is_word(self) -> Array:
        return ~numbers(pc.match_substring(self.features, ":"))


def places_among(features: Column, known: Column) -> Array:
    return numbers(pc.index_in(features, known).fill_null(NONE))
