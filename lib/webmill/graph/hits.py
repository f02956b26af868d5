"""Kleinberg's HITS: good hubs link to good authorities."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from webmill.arrays import ranges
from webmill.graph.matrix import ends_of, link_matrix
from webmill.kernel import Array

TOLERANCE = 1e-10
ROOT_PAGES, CITERS_OF_EACH = 200, 50


class Scores(NamedTuple):
    authorities: Array
    hubs: Array
    have_settled: bool


def hits(links: csr_array, max_iterations: int) -> Scores:
    weights, hubs = links.astype(float), np.ones(links.shape[0])
    for _ in range(max_iterations):
        authorities = _unit(weights.T @ hubs)
        earlier, hubs = hubs, _unit(weights @ authorities)
        if have_settled := bool(np.abs(hubs - earlier).max(initial=0) < TOLERANCE):
            break
    return Scores(authorities, hubs, have_settled)


def around(links: csr_array, roots: Array, sites: Array) -> tuple[Array, csr_array]:
    """A query's pages: its hits and their neighbours. Also the links that count among them.

    Links within a site often only navigate. They count only where there are no others, and then
    only between hits, or the site's menu would be the authority on everything.
    """
    citing = csr_array(links[:, roots].T)
    firsts = ranges(citing.indptr[:-1], np.minimum(np.diff(citing.indptr), CITERS_OF_EACH))
    pages = np.unique(np.concatenate([roots, links[roots].indices, citing.indices[firsts]]))
    sources, targets = ends_of(links[pages][:, pages])
    crosses = sites[pages[sources]] != sites[pages[targets]]
    is_hit = np.isin(pages, roots)
    counts = crosses if crosses.any() else is_hit[sources] & is_hit[targets]
    return pages, link_matrix(sources[counts], targets[counts], len(pages))


def _unit(scores: Array) -> Array:
    return np.asarray(scores / (np.sqrt(np.square(scores).sum()) or 1))
