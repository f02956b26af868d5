"""How alike two pages are by their links: the Jaccard similarity of their neighbourhoods.

A page's neighbourhood is the pages that link to it (co-citation), those that it links to
(bibliographic coupling), or both together (Amsler).
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from webmill.graph.matrix import without
from webmill.graph.settings import MAX_DEGREE, Measure
from webmill.kernel import Array, inline, kernel, unsigned


class Neighbourhoods(NamedTuple):
    sets: csr_array
    """A row for each page, with its neighbours."""
    holders: csr_array
    """A row for each neighbour, with the pages whose sets have it."""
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
    if measure == "amsler":
        holders = csr_array(links + links.T)
    else:
        holders = csr_array(links.T) if measure == "coupling" else links
    degrees = np.diff(holders.indptr)
    is_hub = degrees > max_degree
    holders = without(holders, np.repeat(is_hub, degrees))
    return Neighbourhoods(csr_array(holders.T), holders, int(is_hub.sum()))


def jaccard(some: csr_array, others: csr_array) -> csr_array:
    """The similarity of each of some neighbourhoods (rows) to each of the others (columns)."""
    shared = csr_array(some.astype(np.int32) @ others.T)
    ours = np.repeat(np.diff(some.indptr), np.diff(shared.indptr))
    shared.data = shared.data / (ours + np.diff(others.indptr)[shared.indices] - shared.data)
    return shared


def most_alike(near: Neighbourhoods, pages: Array, k: int) -> Likeness:
    """The k pages most like each of these. Ties go to the lower number."""
    shape = len(pages), min(k, near.sets.shape[0])
    others, best = np.zeros(shape, np.int64), np.zeros(shape)
    _find_best(*_arrays(near.sets), *_arrays(near.holders), pages.astype(np.int64), others, best)
    rows, places = np.nonzero(best)
    return Likeness(pages[rows], others[rows, places], best[rows, places], places + 1)


def _arrays(sets: csr_array) -> tuple[Array, Array]:
    starts, members = (np.asarray(part, np.int32) for part in (sets.indptr, sets.indices))
    return starts.view(np.uint32), members.view(np.uint32)


@kernel
def _find_best(
    starts: Array,
    neighbours: Array,
    holder_starts: Array,
    holders: Array,
    pages: Array,
    others: Array,
    best: Array,
) -> None:
    """Fill a row of others and of best, which start as zeros, for each page."""
    shared, met = np.zeros(starts.size, np.int32), np.empty(starts.size, np.uint32)
    for row, page in enumerate(pages):
        count, size = 0, starts[page + 1] - starts[page]
        for neighbour in neighbours[starts[page] : starts[page + 1]]:
            for at in range(holder_starts[neighbour], holder_starts[neighbour + 1]):
                met[unsigned(count)] = holders[at]
                count += shared[holders[at]] == 0
                shared[holders[at]] += 1
        for other in met[:count]:
            # No score is above shared / size, so most need not be worked out.
            if other != page and shared[other] / size >= best[row, -1]:
                both = size + starts[other + 1] - starts[other]
                _insert(others[row], best[row], other, shared[other] / (both - shared[other]))
            shared[other] = 0


@inline
def _insert(others: Array, best: Array, other: int, score: float) -> None:
    """Keep the best in order. The last drops out."""
    for place in range(best.size - 1, -1, -1):
        if best[place] > score or (best[place] == score and others[place] < other):
            return
        if place + 1 < best.size:
            best[place + 1], others[place + 1] = best[place], others[place]
        best[place], others[place] = score, other
