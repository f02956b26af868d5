"""KeyGraph (Ohsawa and others): what one text builds on, and what it asserts.

Frequent terms that share sentences form its foundations. Its keywords hold those together.
"""

from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of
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
    frequent = _best(np.bincount(terms), FREQUENT_TERMS)
    rows = _by_sentence(frequent, terms, sentences)
    foundations = [frequent[group].tolist() for group in _cycles(_co_occurrence(rows, rows))]

    high = _best(key_values(terms, sentences, foundations), KEYWORDS)
    columns = _co_occurrence(_by_sentence(high, terms, sentences), rows)
    # A column between two terms that are both frequent and high is met from either end.
    is_twice = np.isin(high, frequent)[:, None] & np.isin(frequent, high)
    columns[is_twice & (high[:, None] >= frequent)] = 0
    strengths = np.zeros(terms.max() + 1, np.int64)
    strengths[high] += columns.sum(axis=1)
    strengths[frequent] += columns.sum(axis=0)
    best = _best(strengths, KEYWORDS)
    return Graph(foundations, dict(zip(best.tolist(), strengths[best].tolist(), strict=True)))


def key_values(terms: Array, sentences: Array, foundations: list[list[int]]) -> Array:
    """For each term, the chance that it comes with some foundation."""
    founding = np.array([term for group in foundations for term in group])
    rows = _by_sentence(founding, terms, sentences)
    sizes = [*map(len, foundations)]
    in_sentences = np.add.reduceat(rows, offsets_of(sizes)[:-1]).astype(float)
    based = np.array([np.bincount(terms, row[sentences]) for row in in_sentences]).T
    # A term does not come with itself.
    based[founding, np.arange(len(sizes)).repeat(sizes)] -= (rows.astype(float) ** 2).sum(axis=1)
    return np.asarray(1 - np.prod(1 - based / np.maximum(based.sum(axis=0), 1), axis=1)).round(12)


def _by_sentence(chosen: Array, terms: Array, sentences: Array) -> Array:
    """The counts of some terms, as terms by sentences."""
    row_of, width = np.full(terms.max() + 1, -1), sentences.max() + 1
    row_of[chosen] = np.arange(len(chosen))
    cells = (row_of[terms] * width + sentences)[row_of[terms] >= 0]
    return np.bincount(cells, minlength=len(chosen) * width).reshape(-1, width).astype(np.int32)


def _best(scores: Array, count: int) -> Array:
    return np.argsort(-scores, kind="stable")[: min(count, int(np.count_nonzero(scores)))]


def _co_occurrence(rows: Array, others: Array) -> Array:
    return np.asarray(np.minimum(rows[:, None], others).sum(axis=2, dtype=np.int64))


def _cycles(co_occurrence: Array) -> list[list[int]]:
    """Join the strongest pairs, and group the terms that stay joined whichever edge is cut."""
    size = len(co_occurrence)
    one, other = np.divmod(_best(np.triu(co_occurrence, 1).ravel(), FREQUENT_TERMS - 1), size)
    # One copy of the graph for each edge, without that edge, and one whole copy.
    copy, edge = np.nonzero(1 - np.eye(len(one) + 1, len(one)))
    reaches = np.tile(np.eye(size, dtype=np.float32), (len(one) + 1, 1, 1))
    reaches[copy, one[edge], other[edge]] = reaches[copy, other[edge], one[edge]] = 1
    for _ in range(size.bit_length()):  # each pass doubles the length of the paths
        reaches = np.minimum(reaches @ reaches, 1)
    leaders = reaches.all(axis=0).argmax(axis=1)
    return [np.flatnonzero(leaders == leader).tolist() for leader in np.unique(leaders)]
