"""Tell the closed and the maximal sets from the other frequent ones."""

import numpy as np

from webmill.kernel import Array
from webmill.mining.apriori import Level


def rows_of(wanted: Array, sets: Array) -> Array:
    """The row of each wanted set among the sets of a level, which must hold them all."""
    return np.searchsorted(_as_keys(sets), _as_keys(wanted))


def in_order(level: Level) -> Level:
    order = np.argsort(_as_keys(level.sets))
    return Level(level.sets[order], level.supports[order])


def best_extensions(level: Level, larger: Level | None) -> Array:
    """For each set, the highest support of a frequent set with one item more, or else 0.

    A set is closed if that is below its own support, and maximal if it is 0.
    """
    best = np.zeros(len(level.sets), np.int64)
    if larger is not None:
        for column in range(larger.sets.shape[1]):
            subsets = np.delete(larger.sets, column, axis=1)
            np.maximum.at(best, rows_of(subsets, level.sets), larger.supports)
    return best


def _as_keys(sets: Array) -> Array:
    """Byte strings that sort as the sets do."""
    return np.ascontiguousarray(sets, ">u4").view(f"S{4 * sets.shape[1]}").ravel()
