"""Liakos and Ntoulas's choice of terms: the heaviest in the results that a policy accepts."""

import numpy as np

from webmill.crawl.queue import turns
from webmill.focus.evidence import Evidence
from webmill.kernel import Array

TERMS_PER_RANKING = 7
COSINE_SHARE = 0.01


def accept(policy: str, evidence: Evidence, probes: Array, is_filed: Array) -> Array:
    """Which of the last pages join the collection, given the search that found each."""
    first = len(evidence.is_example) - len(probes)
    if policy == "perfect":
        return is_filed
    if policy == "naive-bayes":
        return np.asarray(evidence.counts[first:] @ _log_odds(evidence) > 0)
    if policy == "cosine":
        everything = np.ones(len(evidence.is_example), bool)
        vectors = evidence.unit_vectors(_rarity(evidence, everything))
        cosines = vectors[first:] @ (evidence.is_example @ vectors)
        order, places = np.lexsort((-cosines, probes)), np.empty(len(probes), np.int64)
        places[order] = turns(probes[order])
        return np.asarray(
            places < np.maximum(np.floor(COSINE_SHARE * np.bincount(probes)), 1)[probes]
        )
    return np.ones(len(probes), bool)


def weigh(policy: str, evidence: Evidence, is_accepted: Array) -> Array:
    if policy == "generic":
        # The word in most of the pages so far is likely to be in most of the others. The examples
        # only give it a start.
        return evidence.holders(evidence.is_result) + 1e-3 * evidence.holders(evidence.is_example)
    return np.asarray(evidence.totals(is_accepted) * _rarity(evidence, is_accepted))


def _rarity(evidence: Evidence, rows: Array) -> Array:
    return np.asarray(np.log1p(rows.sum() / np.maximum(evidence.holders(rows), 1)))


def _log_odds(evidence: Evidence) -> Array:
    """Multinomial, with add-one smoothing and equal priors."""
    is_counter = ~evidence.is_example & ~evidence.is_result
    classes = (evidence.is_example, is_counter if is_counter.any() else evidence.is_result)
    on, off = (evidence.totals(rows) + 1 for rows in classes)
    return np.asarray(np.log(on / on.sum()) - np.log(off / off.sum()))
