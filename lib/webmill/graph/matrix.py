"""The link graph as a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from webmill.kernel import Array


def link_matrix(sources: Array, targets: Array, node_count: int) -> csr_array:
    """True in row s and column t if s links to t. Repeats and self-links are dropped."""
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    links = csr_array((sources != targets, ends), shape=(node_count, node_count))
    links.eliminate_zeros()
    return links
