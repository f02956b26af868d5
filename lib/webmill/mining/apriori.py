"""Apriori: find the frequent sets of each size from those one item smaller."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from webmill.arrays import lists, numbers, offsets_of, whole
from webmill.kernel import Array, in_threads, kernel
from webmill.mining.baskets import Baskets
from webmill.mining.counting import count_candidates

COUNTS_IN_MEMORY = 1 << 22  # of one family at a time, in each thread
SLICES = 16  # more than threads, since some families cost far more than others


class Level(NamedTuple):
    """The frequent sets of one size: a row of ascending item numbers for each, in order."""

    sets: Array
    supports: Array


class Mined(NamedTuple):
    levels: list[Level]
    items: pa.Array
    capped: bool
    """Whether the next level was left out for being too large."""

    @property
    def termsets(self) -> pa.Table:
        levels = self.levels or [no_sets(1)]
        return pa.concat_tables(as_termsets(level, self.items) for level in levels)


def mine_levels(
    baskets: Baskets, items: pa.Table, min_count: int, max_size: int, max_sets: int, threads: int
) -> Mined:
    """A max_size of 0 is no limit."""
    levels, terms = [single_items(numbers(items["support"]))], whole(items["term"])
    while len(sets := levels[-1].sets) and len(levels) != max_size:
        room = max(max_sets - sum(len(level.sets) for level in levels), 0)
        if (found := count_extensions(sets, baskets, min_count, room, threads)) is None:
            return Mined(levels, terms, capped=True)
        levels.append(extend(sets, found))
    return Mined(levels, terms, capped=False)


def no_sets(size: int) -> Level:
    return Level(np.empty((0, size), np.uint32), np.empty(0, np.int64))


def single_items(supports: Array) -> Level:
    return Level(np.arange(len(supports), dtype=np.uint32)[:, None].copy(), supports)


def count_extensions(
    sets: Array, baskets: Baskets, at_least: int, limit: int, threads: int
) -> Array | None:
    """Rows of (set, added item, count), in order, or None if there are more than limit."""
    step = -(-len(sets) // SLICES) if threads > 1 else len(sets)
    step = max(min(step, COUNTS_IN_MEMORY // _largest_family(sets)), 1)
    room = [limit]

    def count(rows: tuple[int, int]) -> Array:
        layout = (baskets.offsets, baskets.items, baskets.bitmaps)
        found = count_candidates(sets, *rows, *layout, at_least, room[0])
        room[0] -= len(found)  # only to stop early; the sum below decides
        return found

    found = in_threads(count, pairwise([*range(0, len(sets), step), len(sets)]), threads)
    return np.concatenate(found) if sum(map(len, found)) <= limit else None


def extend(sets: Array, found: Array) -> Level:
    extended = np.empty((len(found), sets.shape[1] + 1), np.uint32)
    _extend(sets, found, extended)
    return Level(extended, found[:, 2].astype(np.int64))


def by_size(members: Array, sizes: Array, supports: Array) -> list[Level]:
    """Sort sets, whose items lie end to end, into levels. Each keeps their order."""
    starts, levels = offsets_of(sizes), []
    for size in range(1, sizes.max(initial=0) + 1):
        rows = np.flatnonzero(sizes == size)
        sets = sliding_window_view(members, size)[starts[rows]]
        levels.append(Level(sets, supports[rows].astype(np.int64)))
    return levels


def as_termsets(level: Level, items: pa.Array) -> pa.Table:
    return pa.table({"terms": as_lists(level.sets, items), "support": level.supports})


def as_lists(sets: Array, items: pa.Array) -> pa.Array:
    """Name the items, without copying a name for each set."""
    terms = pa.DictionaryArray.from_arrays(sets.ravel().view(np.int32), items, safe=False)
    return lists(np.arange(0, sets.size + 1, sets.shape[1]), terms)


def _largest_family(sets: Array) -> int:
    """An upper bound: a family's members end in different items."""
    return int(sets[:, -1].max()) + 1 if sets.shape[1] > 1 else len(sets)


@kernel
def _extend(sets: Array, found: Array, extended: Array) -> None:
    for row in range(len(found)):
        for column in range(sets.shape[1]):
            extended[row, column] = sets[found[row, 0], column]
        extended[row, sets.shape[1]] = found[row, 1]
