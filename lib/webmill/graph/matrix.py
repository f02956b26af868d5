"""The link graph as a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from webmill.graph.in_links import Graph
from webmill.kernel import Array


def link_matrix(sources: Array, targets: Array, node_count: int) -> csr_array:
    """True in row s and column t if s links to t. Repeats and self-links are dropped."""
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    links = csr_array((sources != targets, ends), shape=(node_count, node_count))
    links.eliminate_zeros()
    return links


def without(links: csr_array, is_dropped: Array) -> csr_array:
    """The links less some, which are marked in the order of `ends_of`."""
    kept = csr_array((~is_dropped, links.indices.copy(), links.indptr.copy()), links.shape)
    kept.eliminate_zeros()
    return kept


def tally(rows: Array, columns: Array, size: int) -> csr_array:
    """How often each pair of numbers occurs."""
    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=(size, size))


def ends_of(links: csr_array) -> tuple[Array, Array]:
    """The source and the target of each link, in order."""
    pages = np.arange(links.shape[0], dtype=np.int32)
    return np.repeat(pages, np.diff(links.indptr)), links.indices


def as_graph(links: csr_array) -> Graph:
    return Graph.from_edges(*ends_of(links), links.shape[0])
