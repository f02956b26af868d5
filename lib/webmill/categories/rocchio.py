"""Rocchio: a category's prototype is the mean of its examples, less a little of the others'."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from webmill.arrays import owners
from webmill.categories.calibration import CANDIDATES, Candidates
from webmill.categories.linear import telling_terms
from webmill.categories.model import Matrices, Model
from webmill.categories.results import Reason
from webmill.categories.sparse import (
    NONE,
    best,
    frequencies,
    only,
    products,
    unit_rows,
    with_values,
)

INSIDE, OUTSIDE = 16, 4


def prototypes(vectors: csr_array, truth: csr_array) -> csr_array:
    sums = csr_array(csr_array(truth.T) @ vectors)
    members = frequencies(truth)[owners(sums.indptr)]
    others = np.maximum(truth.shape[0] - members, 1)
    outside = (vectors.sum(axis=0)[sums.indices] - sums.data) / others
    weights = (INSIDE * sums.data / members - OUTSIDE * outside).astype(np.float32)
    return only(with_values(sums, weights), weights > 0)


@dataclass(frozen=True)
class Rocchio:
    trust = (30.0,)

    def fit(self, vectors: csr_array, truth: csr_array) -> Matrices:
        return {"weights": unit_rows(prototypes(vectors, truth))}

    def candidates(self, model: Model, vectors: csr_array) -> Candidates:
        found = []
        for batch in products(vectors, model.matrices["weights"]):
            columns, cosines = best(batch, CANDIDATES)
            found.append(Candidates(np.where(cosines > 0, columns, NONE), cosines[..., None]))
        return Candidates.joined(found)

    def reasons(self, model: Model, vector: csr_array, category: int) -> list[Reason]:
        return telling_terms(model, vector, category)
