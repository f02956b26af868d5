"""Tell the established pages of a collection from link farms and their targets.

The departments of one university link to each other just as the sites of a farm do. But a farm
makes its own rank, while theirs comes to them from the centre of the collection. So a page's
*trust*, which is its PageRank from the viewpoint of that centre, is set against its plain PageRank.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from webmill.graph.matrix import as_graph, ends_of, tally
from webmill.graph.pagerank import pagerank
from webmill.kernel import Array

PAGES_PER_VOTE = 50  # a page that links to another site speaks for this many of its own site
MIN_FOLLOWING, MIN_FOLLOWING_SHARE = 500, 0.25  # of the pages; a smaller one could be a farm's
# Jumps keep 15% of all trust in the centre, so an ordinary page has up to 0.85 of its PageRank.
MIN_TRUST = 0.7


def centre_of(across: csr_array, sites: Array) -> int | None:
    """The site with the largest following, if it is large, given the links between sites.

    A site's following is the pages that its in-links speak for, on their sites and on its own.
    """
    sizes, (sources, targets) = np.bincount(sites), ends_of(across)
    voters, cited = ends_of(tally(sources, sites[targets], len(sites)))
    votes = tally(sites[voters], cited, len(sizes)).tocoo()
    spoken_for = PAGES_PER_VOTE * votes.data.astype(np.int64)
    following = np.bincount(votes.col, np.minimum(sizes[votes.row], spoken_for), len(sizes))
    following += np.minimum(sizes, np.bincount(votes.col, spoken_for, len(sizes)))
    is_large = following.max() >= max(MIN_FOLLOWING, MIN_FOLLOWING_SHARE * len(sites))
    return int(following.argmax()) if is_large else None


def surplus_trust(links: csr_array, sites: Array, centre: int) -> Array:
    """Each page's trust, less what its PageRank calls for."""
    rank = partial(pagerank, as_graph(links), damping=0.85, tolerance=1e-6, max_iterations=100)
    return np.asarray(rank(chosen=np.flatnonzero(sites == centre)).ranks - MIN_TRUST * rank().ranks)
