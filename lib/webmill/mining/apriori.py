"""Apriori: find the frequent sets of each size from those one item smaller."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, lists, numbers, whole
from webmill.kernel import Array, in_threads, kernel
from webmill.mining.baskets import Baskets, count_items, frequent_items, number_items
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
        return pa.concat_tables(as_termsets(level, self.items) for level in self.levels)


def mine(baskets: Column, min_count: int, max_size: int, max_sets: int, threads: int = 1) -> Mined:
    """Mine lists of terms that fit in memory. A max_size of 0 is no limit."""
    items = frequent_items(count_items(baskets), min_count)
    laid_out = Baskets.from_numbers(*number_items(baskets, items["term"]), len(items))
    return mine_levels(laid_out, items, min_count, max_size, max_sets, threads)


def mine_levels(
    baskets: Baskets, items: pa.Table, min_count: int, max_size: int, max_sets: int, threads: int
) -> Mined:
    levels, terms = [single_items(numbers(items["support"]))], whole(items["term"])
    while len(sets := levels[-1].sets) and len(levels) != max_size:
        room = max(max_sets - sum(len(level.sets) for level in levels), 0)
        if (found := count_extensions(sets, baskets, min_count, room, threads)) is None:
            return Mined(levels, terms, capped=True)
        levels.append(extend(sets, found))
    return Mined(levels, terms, capped=False)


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


def as_termsets(level: Level, items: pa.Array) -> pa.Table:
    """Name the items, without copying a name for each set."""
    terms = pa.DictionaryArray.from_arrays(level.sets.ravel().view(np.int32), items, safe=False)
    offsets = np.arange(0, level.sets.size + 1, level.sets.shape[1])
    return pa.table({"terms": lists(offsets, terms), "support": level.supports})


def _largest_family(sets: Array) -> int:
    """An upper bound: a family's members end in different items."""
    return int(sets[:, -1].max()) + 1 if sets.shape[1] > 1 else len(sets)


@kernel
def _extend(sets: Array, found: Array, extended: Array) -> None:
    for row in range(len(found)):
        for column in range(sets.shape[1]):
            extended[row, column] = sets[found[row, 0], column]
        extended[row, sets.shape[1]] = found[row, 1]
