"""Find the longest stretches that two sequences share, through a suffix array of both."""

import numpy as np

from webmill.copies.shingles import are_among
from webmill.kernel import Array


def longest_matches(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """For each place in ours, the size of the longest run from there that theirs has, and where."""
    # What only one side has ends every match, so one unique item can stand for a stretch of it.
    items = np.concatenate([ours, ours[:1], theirs])
    is_shared = np.concatenate([are_among(ours, theirs), [False], are_among(theirs, ours)])
    sizes, starts = np.zeros(len(ours), np.int64), np.zeros(len(ours), np.int64)
    if not is_shared.any():
        return sizes, starts
    places = np.flatnonzero(is_shared | np.append(False, is_shared[:-1]))
    is_shared = is_shared[places]
    codes = np.unique(items[places], return_inverse=True)[1]
    levels = _rank_suffixes(np.where(is_shared, codes, len(places) + np.arange(len(places))))

    order = np.argsort(levels[-1][:-1])
    order = order[is_shared[order]]
    is_theirs = places[order] > len(ours)
    suffixes, others = order[~is_theirs], order[is_theirs]
    # A suffix has most in common with one of its two neighbours among the other side's.
    after = np.cumsum(is_theirs)[~is_theirs]
    neighbours = others[np.clip([after - 1, after], 0, len(others) - 1)]
    common = np.stack([_common_prefixes(levels, suffixes, each) for each in neighbours])
    sizes[places[suffixes]] = common.max(axis=0)
    starts[places[suffixes]] = places[np.choose(common.argmax(axis=0), neighbours)] - len(ours) - 1
    return sizes, starts


def _rank_suffixes(codes: Array) -> list[Array]:
    """Level k ranks the suffixes by their first 2^k items, and the last has no ties.

    Each ends with the rank 0 of the empty suffix.
    """
    levels: list[Array] = []
    keys, places = codes, np.arange(len(codes))
    while True:
        distinct, ranks = np.unique(keys, return_inverse=True)
        levels.append(ranks := np.append(ranks + 1, 0))
        if len(distinct) == len(codes):
            return levels
        keys = ranks[:-1] << 32 | ranks[np.minimum(places + (1 << len(levels) - 1), len(codes))]


def _common_prefixes(levels: list[Array], these: Array, those: Array) -> Array:
    sizes = np.zeros(len(these), np.int64)
    for level, ranks in reversed(list(enumerate(levels))):
        sizes += (ranks[these + sizes] == ranks[those + sizes]) * (1 << level)
    return sizes
