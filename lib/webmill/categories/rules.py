"""Lazy associative classification: mine rules for each page, among the examples like it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from webmill.categories.calibration import Candidates
from webmill.categories.model import Matrices, Model
from webmill.categories.results import Reason
from webmill.categories.sparse import NONE, best, frequencies, ones
from webmill.kernel import Array
from webmill.mining.apriori import count_extensions, extend, single_items
from webmill.mining.baskets import Baskets

MAX_SETS = 1_000_000  # of one size, for one page


class Rules(NamedTuple):
    """Rules of one size."""

    terms: Array
    categories: Array
    confidences: Array


@dataclass(frozen=True)
class LazyRules:
    terms: int
    size: int
    support: float
    trust = (5.0,)

    def fit(self, vectors: csr_array, truth: csr_array) -> Matrices:
        return {"holders": csr_array(ones(vectors).T), "truth": truth}

    def candidates(self, model: Model, vectors: csr_array) -> Candidates:
        """A category scores the mean confidence of its rules. Without rules, the largest wins."""
        sizes = frequencies(model.matrices["truth"])
        found = [Candidates.by_share(np.zeros((0, len(sizes))))]
        for terms in best(vectors, self.terms).columns:
            sums, counts = np.zeros((2, len(sizes)))
            for rules in self.mine(model, terms[terms != NONE]):
                sums += np.bincount(rules.categories, rules.confidences, len(sizes))
                counts += np.bincount(rules.categories, minlength=len(sizes))
            scores = sums / np.maximum(counts, 1) if counts.any() else sizes.astype(float)
            found.append(Candidates.by_share(scores[None]))
        return Candidates.joined(found)

    def reasons(self, model: Model, vector: csr_array, category: int) -> list[Reason]:
        [chosen] = best(vector, self.terms).columns
        return [
            Reason("rule", " + ".join(model.features.take(terms).to_pylist()), float(confidence))
            for rules in self.mine(model, chosen[chosen != NONE])
            for terms, owner, confidence in zip(*rules, strict=True)
            if owner == category
        ]

    def mine(self, model: Model, terms: Array) -> Iterator[Rules]:
        """The frequent rules among the examples that have any of these terms, smallest first."""
        if not len(terms):  # and a model without any terms has no matrix of their holders
            return
        holders = model.matrices["holders"][terms]
        projected = np.unique(holders.indices)
        least = max(ceil(self.support * len(projected)), 1)
        truth = model.matrices["truth"][projected]
        categories = np.flatnonzero(frequencies(truth) >= least)
        if not len(categories):
            return
        # Categories are the last items, so a rule is a set that extends its terms by one of them.
        items = hstack([csr_array(holders[:, projected].T), truth[:, categories]], format="csr")
        numbered = items.indices.astype(np.int32), items.indptr.astype(np.int64)
        baskets = Baskets.from_numbers(*numbered, items.shape[1])
        level = single_items(frequencies(items))
        for _ in range(self.size):
            found = count_extensions(level.sets, baskets, least, MAX_SETS, 1)
            if found is None or not len(found := found[level.sets[found[:, 0], -1] < len(terms)]):
                return
            sets, added, supports = found[found[:, 1] >= len(terms)].T
            confidences = supports / level.supports[sets]
            yield Rules(terms[level.sets[sets]], categories[added - len(terms)], confidences)
            level = extend(level.sets, found)
