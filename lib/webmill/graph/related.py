"""How alike two pages are by their links: the Jaccard similarity of their neighbourhoods.

A page's neighbourhood is the pages that link to it (co-citation), those that it links to
(bibliographic coupling), or both together (Amsler).
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from webmill.arrays import owners
from webmill.graph.settings import MAX_DEGREE, Measure
from webmill.kernel import Array

PAIRS_AT_ONCE = 1 << 22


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
    members = (~is_hub[sets.indices]).astype(np.int32)
    sets = csr_array((members, sets.indices.copy(), sets.indptr.copy()), shape=sets.shape)
    sets.eliminate_zeros()
    return Neighbourhoods(sets, int(is_hub.sum()))


def jaccard(some: csr_array, others: csr_array) -> csr_array:
    """The similarity of each of some neighbourhoods (rows) to each of the others (columns)."""
    shared = csr_array(some @ others.T)
    sizes = np.diff(some.indptr)[owners(shared.indptr)] + others.sum(axis=1)[shared.indices]
    scores = shared.data / (sizes - shared.data)
    return csr_array((scores, shared.indices, shared.indptr), shape=shared.shape)


def most_alike(sets: csr_array, pages: Array, k: int) -> Iterator[Likeness]:
    """The k pages most like each of these, a batch at a time. Ties go to the lower number."""
    by_column = sets.tocsc()
    pairs = np.cumsum(sets[pages] @ np.diff(by_column.indptr).astype(np.int64))
    firsts = np.flatnonzero(np.diff(pairs // PAIRS_AT_ONCE, prepend=-1))
    for start, end in pairwise([*firsts.tolist(), len(pages)]):
        yield _best(jaccard(sets[pages[start:end]], by_column), pages[start:end], k)


def _best(scores: csr_array, pages: Array, k: int) -> Likeness:
    rows = owners(scores.indptr)
    is_other = scores.indices != pages[rows]
    rows, others, values = rows[is_other], scores.indices[is_other], scores.data[is_other]
    order = np.lexsort((others, -values, rows))
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    kept = order[ranks <= k]
    return Likeness(pages[rows[kept]], others[kept], values[kept], ranks[ranks <= k])
