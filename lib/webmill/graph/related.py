"""How alike two pages are by their links: the Jaccard similarity of their neighbourhoods.

A page's neighbourhood is the pages that link to it (co-citation), those that it links to
(bibliographic coupling), or both together (Amsler).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from webmill.graph.matrix import batches, without
from webmill.graph.settings import MAX_DEGREE, Measure
from webmill.kernel import Array, kernel


class Neighbourhoods(NamedTuple):
    sets: csr_array
    """A row for each page, with a 1 for each of its neighbours."""
    hubs: int
    """How many pages were left out of all the sets."""


class Likeness(NamedTuple):
    """Pairs of pages, by page and then by rank, which starts at 1."""

    pages: Array
    others: Array
    scores: Array
    ranks: Array


def neighbourhoods(
    links: csr_array, measure: Measure, max_degree: int = MAX_DEGREE
) -> Neighbourhoods:
    """A hub, in more than max_degree sets, is left out: it would pair up all those pages."""
    sets = csr_array(
        links if measure == "coupling" else links.T if measure == "cocitation" else links + links.T
    )
    is_hub = np.bincount(sets.indices, minlength=sets.shape[1]) > max_degree
    sets = without(sets, is_hub[sets.indices])
    return Neighbourhoods(sets.astype(np.int32, copy=False), int(is_hub.sum()))


def jaccard(some: csr_array, others: csr_array) -> csr_array:
    """The similarity of each of some neighbourhoods (rows) to each of the others (columns)."""
    return _scores(some, csr_array(others.T), np.diff(others.indptr))


def most_alike(sets: csr_array, pages: Array, k: int) -> Iterator[Likeness]:
    """The k pages most like each of these, a batch at a time. Ties go to the lower number."""
    holders, sizes = csr_array(sets.T), np.diff(sets.indptr)
    k = min(k, len(sizes))
    for batch in batches(k + sets[pages] @ np.diff(holders.indptr).astype(np.int64)):
        ours = pages[batch].astype(np.int64)
        scores = _scores(sets[ours], holders, sizes)
        others, best = np.zeros((len(ours), k), np.int64), np.zeros((len(ours), k))
        starts, columns = scores.indptr.astype(np.int64), scores.indices.astype(np.int32)
        _keep_best(starts, columns, scores.data, ours, others, best)
        rows, places = np.nonzero(best)
        yield Likeness(ours[rows], others[rows, places], best[rows, places], places + 1)


def _scores(some: csr_array, holders: csr_array, sizes: Array) -> csr_array:
    shared = some @ holders
    both = np.repeat(np.diff(some.indptr), np.diff(shared.indptr)) + sizes[shared.indices]
    scores = shared.data / (both - shared.data)
    return csr_array((scores, shared.indices, shared.indptr), shape=shared.shape)


@kernel
def _keep_best(
    starts: Array, columns: Array, scores: Array, pages: Array, others: Array, best: Array
) -> None:
    """Fill the rows of others and best, which start as zeros, by insertion."""
    k = best.shape[1]
    for row in range(pages.size):
        for at in range(starts[row], starts[row + 1]):
            score, other, place = scores[at], columns[at], k
            while other != pages[row] and place > 0:
                above, its_page = best[row, place - 1], others[row, place - 1]
                if above > score or (above == score and its_page < other):
                    break
                if place < k:
                    best[row, place], others[row, place] = above, its_page
                place -= 1
            if place < k:
                best[row, place], others[row, place] = score, other
