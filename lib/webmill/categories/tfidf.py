"""TF-IDF vectors in which each field has a length of its own, so that no field drowns another."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from webmill.arrays import owners
from webmill.categories.bags import Bags, places_among
from webmill.categories.model import Model, as_row
from webmill.categories.sparse import frequencies, renumbered, with_values
from webmill.kernel import Array

MAX_FEATURES = 500_000  # a block of machines then takes 64 MB


def commonest(df: Array) -> Array:
    """Which features to keep: all that occur, unless there are too many."""
    least = np.partition(df, -MAX_FEATURES - 1)[-MAX_FEATURES - 1] if len(df) > MAX_FEATURES else 0
    return np.asarray(df > least)


def inverse_frequencies(df: Array, pages: int) -> csr_array:
    """With one more at the end, for any feature that no example has."""
    return as_row(1 + np.log((1 + pages) / (1 + np.append(df, 0))))


@dataclass(frozen=True)
class FieldedTfIdf:
    lengths: Mapping[str, float]

    @property
    def fields(self) -> frozenset[str]:
        return frozenset(self.lengths)

    def learn(self, examples: Bags, truth: csr_array) -> Model:
        is_kept = commonest(df := frequencies(examples.counts))
        idf = inverse_frequencies(df[is_kept], truth.shape[0])
        return Model(examples.features.filter(is_kept), {"idf": idf})

    def vectors(self, model: Model, bags: Bags) -> csr_array:
        """Unknown features count towards the length, so a page about something else scores low."""
        counts, known = bags.counts, places_among(bags.features, model.features)
        weights = (1 + np.log(counts.data)) * model.vector("idf")[known].take(counts.indices)
        fields = np.zeros(len(bags.features), np.int8)
        for number, field in enumerate(self.lengths):
            fields[bags.is_in(field)] = number
        cells = owners(counts.indptr) * len(self.lengths) + fields.take(counts.indices)
        squares = np.bincount(cells, np.square(weights), counts.shape[0] * len(self.lengths))
        lengths = np.tile(list(self.lengths.values()), counts.shape[0])
        weights *= (lengths / np.sqrt(np.maximum(squares, 1e-30))).astype(np.float32).take(cells)
        return renumbered(with_values(counts, weights), known, len(model.features))
