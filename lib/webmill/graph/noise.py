"""Find the links between sites that are no votes: those that are traded, heaped up or concerted."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from webmill.arrays import Column, encode
from webmill.graph.matrix import ends_of, tally, without
from webmill.graph.settings import NoiseSettings
from webmill.graph.sites import folders_above
from webmill.graph.standing import centre_of, surplus_trust
from webmill.kernel import Array

REASONS = [None, "mutual reinforcement", "abnormal support", "link alliance"]
NO_NOISE, MUTUAL, ABNORMAL, ALLIED = np.arange(len(REASONS), dtype=np.int8)
PAIRS_AT_ONCE = 1 << 22


def noise_of(links: csr_array, site_names: Column, settings: NoiseSettings) -> Array:
    """For each link its place in REASONS, given each page's site."""
    sites, names = encode(site_names)
    is_local, reasons = np.equal(*_site_ends(links, sites)), np.full(links.nnz, NO_NOISE)
    if is_local.all():
        return reasons
    across = without(links, is_local)
    found = _between_sites(across, sites, settings)
    is_allied = _alliance_shares(links, across, sites) >= settings.alliance_share
    found[(found == NO_NOISE) & is_allied[across.indices]] = ALLIED
    if settings.spare_established and found.any():
        leads_up = tally(*folders_above(names), len(names)) > 0
        found[leads_up[_site_ends(across, sites)]] = NO_NOISE
        found[_are_established(links, across, sites, found == ALLIED)] = NO_NOISE
    reasons[~is_local] = found
    return reasons


def _site_ends(links: csr_array, sites: Array) -> tuple[Array, Array]:
    return np.repeat(sites, np.diff(links.indptr)), sites[links.indices]


def _between_sites(across: csr_array, sites: Array, settings: NoiseSettings) -> Array:
    """The reasons that hold for all the links from one site to another."""
    count = int(sites.max()) + 1
    exchanged = tally(*_site_ends(csr_array(across.multiply(across.T)), sites), count)
    given = tally(*_site_ends(across, sites), count)
    (givers, takers), sent = ends_of(given), given.data
    returned = given[takers, givers]
    is_dense = (returned > 0) & (sent + returned >= settings.dense_links)
    is_mutual = is_dense | (exchanged[givers, takers] >= settings.exchanges)
    is_heaped = sent > settings.support_share * given.sum(axis=0)[takers]
    is_abnormal = is_heaped & (sent >= settings.support_links)
    given.data = np.select([is_mutual, is_abnormal], [MUTUAL, ABNORMAL], NO_NOISE)
    return np.asarray(given[_site_ends(across, sites)])


def _alliance_shares(links: csr_array, across: csr_array, sites: Array) -> Array:
    """Of the links from a page's supporters on other sites, the share that go to one another.

    It takes supporters on two sites to make an alliance.
    """
    among, supporters = np.zeros(len(sites)), np.flatnonzero(np.diff(across.indptr))
    votes = across.astype(np.int32)
    for batch in _batches((links @ np.diff(across.indptr).astype(np.int64))[supporters]):
        pages = supporters[batch]
        shared = csr_array((links[pages] @ votes).multiply(across[pages]))
        np.add.at(among, shared.indices, shared.data)
    degrees = np.diff(links.indptr).astype(np.int64) @ votes
    supporting = tally(across.indices, _site_ends(across, sites)[0], len(sites))
    are_several = np.diff(supporting.indptr) > 1
    return np.asarray(np.divide(among, degrees, out=np.zeros(len(sites)), where=are_several))


def _batches(pairs: Array) -> list[slice]:
    """Cut the rows of a product, each of which makes so many pairs, into pieces that fit."""
    firsts = np.flatnonzero(np.diff(np.cumsum(pairs) // PAIRS_AT_ONCE, prepend=-1))
    return [slice(*bounds) for bounds in pairwise([*firsts.tolist(), len(pairs)])]


def _are_established(links: csr_array, across: csr_array, sites: Array, is_allied: Array) -> Array:
    """Which links lead to a page, or come from a site, that has enough trust for its rank.

    An alliance's sites are not spared: one link from a trusted page can lift so small a site.
    """
    if (centre := centre_of(across, sites)) is None:
        return np.zeros(across.nnz, bool)
    surplus, (sources, targets) = surplus_trust(links, sites, centre), ends_of(across)
    is_on_trusted_site = (np.bincount(sites, surplus) >= 0)[sites]
    return np.asarray((surplus >= 0)[targets] | (is_on_trusted_site[sources] & ~is_allied))
