"""Tell the established sites of a collection from link farms.

The departments of one university link to each other just as the sites of a farm do. But the rest of
the collection links to them too, and hardly at all to a farm.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from webmill.graph.matrix import ends_of, tally
from webmill.kernel import Array

MIN_VOUCHERS = 5  # pages: a stray link or two into a farm proves nothing
LINKS_PER_VOUCHER = 50  # a site that gives more links needs more vouchers
MIN_SITES = 10  # fewer could all be one farm


def is_vouched_for(sources: Array, takers: Array, sites: Array) -> Array:
    """Of each link from a page to another site: do established third parties back its giver?"""
    givers, count = sites[sources], int(sites.max()) + 1
    pages, cited = ends_of(tally(sources, takers, len(sites)))
    vouchers = tally(sites[pages], cited, count)
    needed = np.maximum(np.bincount(givers, minlength=count) / LINKS_PER_VOUCHER, MIN_VOUCHERS)
    is_established = _established(vouchers, needed, np.bincount(sites))
    from_taker = vouchers[takers, givers] * is_established[takers]
    return np.asarray((is_established @ vouchers)[givers] - from_taker >= needed[givers])


def _established(vouchers: csr_array, needed: Array, sizes: Array) -> Array:
    """The largest circle of sites that vouch for each other, and all that they vouch for in turn.

    There are none unless these hold most of the pages.
    """
    circles = connected_components(vouchers >= MIN_VOUCHERS, connection="strong")[1]
    pages = np.bincount(circles, sizes) * (np.bincount(circles) > 1)
    is_established = circles == circles[pages[circles].argmax()]
    added, received = np.flatnonzero(is_established), np.zeros(len(sizes))
    while len(added):
        received += vouchers[added].sum(axis=0)
        added = np.flatnonzero((received >= needed) & ~is_established)
        is_established[added] = True
    is_most = 2 * sizes[is_established].sum() > sizes.sum() and is_established.sum() >= MIN_SITES
    return np.asarray(is_established & bool(is_most and pages.any()))
