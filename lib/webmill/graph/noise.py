"""Find the links between sites that are no votes: those that are traded, heaped up or concerted."""

import numpy as np
from scipy.sparse import csr_array

from webmill.graph.matrix import batches, ends_of, tally
from webmill.graph.settings import NoiseSettings
from webmill.graph.standing import is_vouched_for
from webmill.kernel import Array

REASONS = [None, "mutual reinforcement", "abnormal support", "link alliance"]


def noise_of(links: csr_array, sites: Array, settings: NoiseSettings) -> Array:
    """For each link its place in REASONS, given the number of each page's site."""
    sources, targets = ends_of(links)
    reasons = np.zeros(len(sources), np.int8)
    crossing = np.flatnonzero(sites[sources] != sites[targets])
    if not len(crossing):
        return reasons
    sources, targets = sources[crossing], targets[crossing]
    givers, takers, count = sites[sources], sites[targets], int(sites.max()) + 1
    given, across = tally(givers, takers, count), tally(sources, targets, len(sites))
    sent, returned = given[givers, takers], given[takers, givers]
    both_ways = across[targets, sources] > 0
    exchanges = tally(givers[both_ways], takers[both_ways], count)[givers, takers]
    is_dense = (returned > 0) & (sent + returned >= settings.dense_links)
    is_heaped = sent > settings.support_share * np.bincount(takers)[takers]
    rules = [
        (exchanges >= settings.exchanges) | is_dense,
        is_heaped & (sent >= settings.support_links),
        _alliance_shares(links, across, sites)[targets] >= settings.alliance_share,
    ]
    reasons[crossing] = np.select(rules, range(1, len(REASONS)))
    if settings.spare_established:
        reasons[crossing[is_vouched_for(sources, takers, sites)]] = 0
    return reasons


def _alliance_shares(links: csr_array, across: csr_array, sites: Array) -> Array:
    """Of the links from a page's supporters on other sites, the share that go to one another.

    It takes supporters on two sites to make an alliance.
    """
    among, supporters = np.zeros(len(sites)), np.flatnonzero(np.diff(across.indptr))
    theirs = links[supporters]
    for batch in batches(theirs @ np.diff(across.indptr).astype(np.int64)):
        shared = csr_array((theirs[batch] @ across).multiply(across[supporters[batch]]))
        np.add.at(among, shared.indices, shared.data)
    sources, targets = ends_of(across)
    are_several = np.diff(tally(targets, sites[sources], len(sites)).indptr) > 1
    degrees = np.bincount(targets, np.diff(links.indptr)[sources], len(sites))
    return np.asarray(np.divide(among, degrees, out=np.zeros(len(sites)), where=are_several))
