"""KeyGraph (Ohsawa and others): what one text builds on, and what it asserts.

Frequent terms that share sentences form its foundations. Its keywords hold those together.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from webmill.kernel import Array

FREQUENT_TERMS, KEYWORDS = 30, 12


class Graph(NamedTuple):
    foundations: list[list[int]]
    """Groups of terms. The groups and their terms are in the order of frequency."""
    keywords: dict[int, int]
    """The strength of each one's columns, strongest first."""


def keygraph(terms: Array, sentences: Array) -> Graph:
    """Given each token's term and sentence, numbered from 0. Ties go to the lower term."""
    if not len(terms):
        return Graph([], {})
    counts = sparse.csr_array((np.ones(len(terms), np.int32), (terms, sentences)))
    frequent = _best(np.bincount(terms), FREQUENT_TERMS)
    rows = counts[frequent].toarray()
    foundations = [frequent[group].tolist() for group in _cycles(_co_occurrence(rows, rows))]

    high = _best(key_values(counts, foundations), KEYWORDS)
    columns = _co_occurrence(counts[high].toarray(), rows)
    # A column between two terms that are both frequent and high is met from either end.
    is_twice = np.isin(high, frequent)[:, None] & np.isin(frequent, high)
    columns[is_twice & (high[:, None] >= frequent)] = 0
    strengths = np.zeros(counts.shape[0], np.int64)
    strengths[high] += columns.sum(axis=1)
    strengths[frequent] += columns.sum(axis=0)
    best = _best(strengths, KEYWORDS)
    return Graph(foundations, dict(zip(best.tolist(), strengths[best].tolist(), strict=True)))


def key_values(counts: sparse.csr_array, foundations: list[list[int]]) -> Array:
    """For each row of terms by sentences, the chance that the term comes with some foundation."""
    belongs = np.zeros((counts.shape[0], len(foundations)))
    for number, terms in enumerate(foundations):
        belongs[terms, number] = 1
    based = counts @ (counts.T @ belongs) - belongs * (counts * counts).sum(axis=1)[:, None]
    return np.asarray(1 - np.prod(1 - based / np.maximum(based.sum(axis=0), 1), axis=1)).round(12)


def _best(scores: Array, count: int) -> Array:
    return np.argsort(-scores, kind="stable")[: min(count, int(np.count_nonzero(scores)))]


def _co_occurrence(rows: Array, others: Array) -> Array:
    sums = [np.minimum(row, others).sum(axis=1) for row in rows]
    return np.array(sums, np.int64).reshape(len(rows), len(others))


def _cycles(co_occurrence: Array) -> list[list[int]]:
    """Join the strongest pairs, and group the terms that stay joined whichever edge is cut."""
    size = len(co_occurrence)
    edges = np.divmod(_best(np.triu(co_occurrence, 1).ravel(), FREQUENT_TERMS - 1), size)
    # One copy of the graph for each edge, without that edge, and one whole copy.
    copy, edge = np.nonzero(1 - np.eye(len(edges[0]) + 1, len(edges[0])))
    nodes, ends = size * (len(edges[0]) + 1), tuple(copy * size + end[edge] for end in edges)
    copies = sparse.csr_array((np.ones(len(edge)), ends), shape=(nodes, nodes))
    groups: dict[bytes, list[int]] = {}
    for term, labels in enumerate(connected_components(copies, False)[1].reshape(-1, size).T):
        groups.setdefault(labels.tobytes(), []).append(term)
    return list(groups.values())
