"""The default classifier: a support vector machine and naive Bayes for each category.

They err on different pages, and calibration finds out how far to trust each.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from webmill.categories.bags import BIAS
from webmill.categories.calibration import CANDIDATES, Candidates
from webmill.categories.model import Matrices, Model, as_row
from webmill.categories.results import Reason
from webmill.categories.sparse import (
    best,
    frequencies,
    heaviest,
    products,
    row_batches,
    with_values,
)
from webmill.categories.svm import LANES, fit_lanes
from webmill.kernel import Array

COST = 0.7
TOLERANCE = 0.2  # the accuracy on held-out pages no longer changes by then
SMOOTHING = 0.01
LEAST_WEIGHT = 0.003
MAX_WEIGHTS = 10_000_000  # in a matrix, shared evenly among the categories


@dataclass(frozen=True)
class Linear:
    trust = (4.0, 0.3)

    def fit(self, vectors: csr_array, truth: csr_array) -> Matrices:
        room, by_category = MAX_WEIGHTS // truth.shape[1], csr_array(truth.T)
        machines = []
        for first in range(0, truth.shape[1], LANES):
            signs = 2 * by_category[first : first + LANES].toarray().T - 1
            machines.append(heaviest(_sparse(fit_lanes(vectors, signs, COST, TOLERANCE)), room))
        # log P(term | category) = likelihoods[category, term] - costs[category]
        masses = csr_array(by_category @ vectors) / np.float32(SMOOTHING)
        costs = np.log(masses.sum(axis=1) + vectors.shape[1])
        return {
            "weights": csr_array(vstack(machines)),
            "likelihoods": heaviest(with_values(masses, np.log1p(masses.data)), room),
            "costs": as_row(costs),
            "examples": as_row(frequencies(truth)),
        }

    def candidates(self, model: Model, vectors: csr_array) -> Candidates:
        batches = (products(vectors, model.matrices[name]) for name in ("weights", "likelihoods"))
        costs, is_unseen = model.vector("costs"), model.vector("examples") == 0
        sizes, found = vectors.sum(axis=1), []
        for rows, margins, bayes in zip(row_batches(len(sizes), len(costs)), *batches, strict=True):
            bayes -= np.outer(sizes[rows], costs)
            bayes[:, is_unseen] = bayes.min(axis=1, keepdims=True)
            bayes -= bayes.max(axis=1, keepdims=True)
            columns = best(self.trust[0] * margins + self.trust[1] * bayes, CANDIDATES).columns
            evidence = [np.take_along_axis(one, columns, axis=1) for one in (margins, bayes)]
            found.append(Candidates(columns, np.stack(evidence, axis=2).astype(float)))
        return Candidates.joined(found).without(np.diff(vectors.indptr) <= 1)  # only the constant

    def reasons(self, model: Model, vector: csr_array, category: int) -> list[Reason]:
        return telling_terms(model, vector, category)


def telling_terms(model: Model, vector: csr_array, category: int) -> list[Reason]:
    """What each of a page's features adds to its score under the matrix "weights"."""
    shares = csr_array(model.matrices["weights"][[category]].multiply(vector))
    names = model.features.take(shares.indices).to_pylist()
    pairs = zip(names, shares.data.tolist(), strict=True)
    return [Reason("term", name, share) for name, share in pairs if name != BIAS]


def _sparse(weights: Array) -> csr_array:
    """A row for each column, without the weights that are too small to matter."""
    features, lanes = np.divmod(np.flatnonzero(np.abs(weights) >= LEAST_WEIGHT), weights.shape[1])
    ends = lanes.astype(np.int32), features.astype(np.int32)
    return csr_array((weights[features, lanes], ends), shape=weights.shape[::-1])
