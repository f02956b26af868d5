"""Turn any method's evidence into probabilities, by regression on held-out examples.

A softmax weighs the kinds of evidence against each other, which orders a page's candidates. A
logistic curve then gives each its own probability, since a page may have several or none.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from webmill.categories.sparse import NONE, Best, best, values_at
from webmill.kernel import Array

CANDIDATES = 10
"""The most categories that are weighed for a page."""
RIDGE = 1.0  # a handful of examples then moves the weights only a little from their first values
FIRST_CURVE = (1.0, 0.0, 0.0, 0.0)  # the softmax's own probability
SMALLEST = 1e-4
NEWTON_STEPS = 30


class Candidates(NamedTuple):
    categories: Array
    """For each page, CANDIDATES numbers of categories, or NONE."""
    evidence: Array
    """For each of those, a few numbers. The first says how well it fits, whatever the others do."""

    @classmethod
    def by_share(cls, votes: csr_array | Array) -> Self:
        """The evidence is each category's positive score, as a share of all."""
        columns, values = best(votes, CANDIDATES)
        values = np.maximum(values, 0)
        shares = values / np.maximum(values.sum(axis=1, keepdims=True), 1e-30)
        return cls(np.where(values > 0, columns, NONE), np.log(shares + 0.01)[..., None])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def without(self, pages: Array) -> Self:
        """Nothing is known of these pages."""
        return self._replace(categories=np.where(pages[:, None], NONE, self.categories))


class Calibration(NamedTuple):
    weights: Array
    curve: Array

    @classmethod
    def fit(cls, held_out: Candidates, truth: csr_array, trust: Sequence[float]) -> Self:
        is_open, is_true = held_out.categories != NONE, values_at(truth, held_out.categories)
        solvable = is_true.any(axis=1)
        targets = is_true[solvable] / is_true[solvable].sum(axis=1, keepdims=True)
        weights = _regress(held_out.evidence[solvable], is_open[solvable], targets, trust)
        if len(weights) == 1:  # a method's own order stands, even if the examples speak against it
            weights = np.maximum(weights, SMALLEST)
        traits = _traits(held_out, weights)[1][is_open]
        curve = logistic_regression(traits, is_true[is_open], FIRST_CURVE)
        return cls(weights.astype(np.float32), curve.astype(np.float32))

    def chances(self, candidates: Candidates) -> Best:
        shares, traits = _traits(candidates, self.weights)
        order = np.lexsort((candidates.categories, -shares, candidates.categories == NONE))
        columns = np.take_along_axis(candidates.categories, order, axis=1)
        odds = np.take_along_axis((traits * self.curve).sum(axis=2), order, axis=1)
        chances = np.minimum.accumulate(1 / (1 + np.exp(-odds.clip(-30, 30))), axis=1)
        return Best(columns, np.where(columns == NONE, 0, chances))


def logistic_regression(traits: Array, outcomes: Array, first: Sequence[float]) -> Array:
    either, targets = np.stack([traits, 0 * traits], 1), np.column_stack([outcomes, 1 - outcomes])
    return _regress(either, np.ones(targets.shape, bool), targets, first)


def log_odds(chances: Array) -> Array:
    return np.asarray(np.log((chances + SMALLEST) / (1 - chances + SMALLEST)))


def _traits(candidates: Candidates, weights: Array) -> tuple[Array, Array]:
    """Each candidate's share of the softmax, and what the curve is a function of."""
    shares = _softmax(candidates.evidence, candidates.categories != NONE, weights)
    is_best = shares == shares.max(axis=1, keepdims=True)
    traits = [log_odds(shares), np.ones_like(shares), is_best, candidates.evidence[..., 0]]
    return shares, np.stack(traits, axis=2)


def _softmax(evidence: Array, is_open: Array, weights: Array) -> Array:
    scores = np.where(is_open, np.einsum("pcf,f->pc", evidence, weights), -1e30)
    raised = np.exp(scores - scores.max(axis=1, keepdims=True)) * is_open
    return np.asarray(raised / np.maximum(raised.sum(axis=1, keepdims=True), 1e-30))


def _regress(evidence: Array, is_open: Array, targets: Array, first: Sequence[float]) -> Array:
    """The weights under which the softmax makes the targets likeliest, by Newton's method."""

    def judged(weights: Array) -> tuple[float, Array]:
        shares = _softmax(evidence, is_open, weights)
        loss = -(targets * np.log(shares + 1e-300)).sum()
        return loss + RIDGE / 2 * np.square(weights - first).sum(), shares

    weights, flat = np.array(first, float), evidence.reshape(-1, len(first))
    loss, shares = judged(weights)
    for _ in range(NEWTON_STEPS):
        means = np.einsum("pc,pcf->pf", shares, evidence)
        slope = (shares - targets).ravel() @ flat + RIDGE * (weights - first)
        curvature = (flat.T * shares.ravel()) @ flat - means.T @ means + RIDGE * np.eye(len(first))
        step = np.linalg.solve(curvature, slope)
        if step @ slope < 1e-3:
            break
        while (tried := judged(weights - step))[0] > loss:
            step /= 2
        weights, (loss, shares) = weights - step, tried
    return weights
