"""Describe each category by the terms that chi-square selects, weighted by a perceptron."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from webmill.arrays import owners
from webmill.categories.calibration import CANDIDATES, Candidates, logistic_regression
from webmill.categories.linear import telling_terms
from webmill.categories.model import Matrices, Model, as_row
from webmill.categories.results import Reason
from webmill.categories.sparse import (
    NONE,
    best,
    frequencies,
    matrix,
    ones,
    only,
    products,
    with_values,
)
from webmill.kernel import Array, kernel

PASSES = 50
FIRST_SLOPE = 30.0  # log odds for each unit of distance from the boundary
FIRST_WEIGHTS = 0.01  # the largest of the random weights to start from


def correlations(vectors: csr_array, truth: csr_array) -> csr_array:
    """The root of chi-square, for each category and the terms that speak for it."""
    both, count = csr_array(csr_array(truth.T) @ ones(vectors)), truth.shape[0]
    members = frequencies(truth)[owners(both.indptr)].astype(float)
    df = frequencies(vectors)[both.indices]
    excess = count * both.data.astype(float) - members * df  # AD - BC
    spread = np.maximum(df * (count - df) * members * (count - members), 1)
    return only(with_values(both, excess * np.sqrt(count / spread)), excess > 0)


@dataclass(frozen=True)
class Perceptron:
    terms: int
    trust = (1.0,)

    def fit(self, vectors: csr_array, truth: csr_array) -> Matrices:
        selected = best(correlations(vectors, truth), self.terms).columns
        random = np.random.default_rng(0)
        order = random.permutation(truth.shape[0])
        by_term, members = vectors[order].tocsc(), csr_array(truth[order].T)
        rows, biases = [], []
        for category, terms in enumerate(selected):
            cut = csr_array(by_term[:, (terms := terms[terms != NONE])])
            signs = 2.0 * members[[category]].toarray()[0] - 1
            weights = np.append(random.uniform(0, FIRST_WEIGHTS, len(terms)), 0)
            entries = cut.indptr.astype(np.int64), cut.indices.astype(np.int64), cut.data
            weights = _train(*entries, signs, weights)
            weights = _as_log_odds(weights, cut, signs > 0).astype(np.float32)
            rows.append(matrix(weights[:-1], terms, np.array([0, len(terms)]), vectors.shape[1]))
            biases.append(weights[-1])
        return {"weights": csr_array(vstack(rows)), "biases": as_row(np.array(biases))}

    def candidates(self, model: Model, vectors: csr_array) -> Candidates:
        biases, found = model.vector("biases"), []
        for sums in products(vectors, model.matrices["weights"]):
            columns, scores = best(sums + biases, CANDIDATES)
            has_no_term = np.count_nonzero(sums, axis=1) == 0
            found.append(Candidates(columns, scores[..., None]).without(has_no_term))
        return Candidates.joined(found)

    def reasons(self, model: Model, vector: csr_array, category: int) -> list[Reason]:
        return telling_terms(model, vector, category)


def _as_log_odds(weights: Array, vectors: csr_array, is_member: Array) -> Array:
    """Scale and shift a perceptron's scores, so that all the categories' can be compared."""
    weights = weights / max(np.linalg.norm(weights[:-1]), 1e-9) if len(weights) > 1 else 0 * weights
    traits = np.column_stack(
        [FIRST_SLOPE * (vectors @ weights[:-1] + weights[-1]), np.ones(len(is_member))]
    )
    slope, shift = logistic_regression(traits, is_member.astype(float), (1.0, 0.0))
    weights *= FIRST_SLOPE * max(slope, 1e-3)
    weights[-1] += shift
    return np.asarray(weights)


@kernel
def _train(offsets: Array, columns: Array, values: Array, signs: Array, weights: Array) -> Array:
    """The weights, with the bias last, after the pass that left the fewest errors."""
    kept, fewest = weights.copy(), signs.size + 1
    for turn in range(2 * PASSES):
        is_learning, errors = turn % 2 == 0, 0
        for row in range(signs.size):
            score = weights[-1]
            for at in range(offsets[row], offsets[row + 1]):
                score += weights[columns[at]] * values[at]
            if signs[row] * score <= 0:
                errors += 1
                if is_learning:
                    weights[-1] += signs[row]
                    for at in range(offsets[row], offsets[row + 1]):
                        weights[columns[at]] += signs[row] * values[at]
        if not is_learning and errors < fewest:
            kept, fewest = weights.copy(), errors
        if fewest == 0:
            break
    return kept
