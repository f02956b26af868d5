"""Generate seeded link graphs with dangling pages, and without repeated links or self-links."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import corpus

LINKS_PER_PAGE = 10
DANGLING_SHARE = 0.2
# The page of rank r is drawn in proportion to r ** (1 / skew - 1). That gives degrees a power
# law of exponent 1 + skew / (skew - 1): 2.25 for links in, 3 for links out.
IN_SKEW, OUT_SKEW = 5, 2
BRIDGES_PER_COPY = 10


class Edges(NamedTuple):
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    node_count: int


def power_law(edge_count: int) -> Edges:
    """Link pages at random, with skewed degrees. PageRank converges quickly on such a graph."""
    random = np.random.default_rng(0)
    node_count = edge_count // LINKS_PER_PAGE

    def draw(share: float, skew: float) -> NDArray[np.int64]:
        ranks = random.random(edge_count) ** skew * int(share * node_count)
        return random.permutation(node_count)[ranks.astype(np.int64)]

    return _simple(draw(1 - DANGLING_SHARE, OUT_SKEW), draw(1, IN_SKEW), node_count)


def joined_sites(edge_count: int) -> Edges:
    """Join copies of a real site by a few links. PageRank converges slowly, as on the web."""
    site = np.loadtxt(corpus.shared_lines("graphs/hollins.csv.gz")[1:], np.int64, delimiter=",") - 1
    copies, pages = edge_count // len(site), int(site.max()) + 1
    inside = [site + copy * pages for copy in range(copies)]
    bridges = np.random.default_rng(0).integers(copies * pages, size=(copies * BRIDGES_PER_COPY, 2))
    return _simple(*np.concatenate([*inside, bridges]).T, copies * pages)


def _simple(sources: NDArray[np.int64], targets: NDArray[np.int64], node_count: int) -> Edges:
    """Drop repeats and self-links, and group the links by source, as a crawl yields them."""
    keys = np.sort((sources * node_count + targets)[sources != targets])
    sources, targets = np.divmod(keys[np.diff(keys, prepend=-1) > 0], node_count)
    return Edges(sources.astype(np.int32), targets.astype(np.int32), node_count)
