"""Find the closed or the maximal sets without listing the frequent sets between them."""

from itertools import count

import numpy as np
import pyarrow as pa

from webmill.arrays import whole
from webmill.kernel import Array, in_threads
from webmill.mining.apriori import Level, Mined, by_size, no_sets
from webmill.mining.baskets import Baskets
from webmill.mining.closed_search import project, search_closed

# A few sets may take a long search, or be very large. So the steps have a limit too: one for each
# set that is tried, and one for each item of those that are kept.
STEPS_FOR_EACH_SET, LEAST_STEPS = 10, 1_000_000


def mine_closed(
    baskets: Baskets,
    items: pa.Table,
    min_count: int,
    max_size: int,
    max_sets: int,
    threads: int,
    *,
    only_maximal: bool,
) -> Mined:
    """Like `mine_levels`, but neither the sets of a level nor their items are in order."""

    def up_to(size: int, limit: int) -> list[Level] | None:
        return _levels(baskets, min_count, size, only_maximal, limit, threads)

    if (levels := up_to(max_size or len(items), max_sets)) is not None:
        return Mined(levels, whole(items["term"]), capped=False)
    fitting: list[Level] = []
    for size in count(1):
        if (levels := up_to(size, max_sets if size > 1 else len(items))) is None:
            break
        fitting = [*levels, *map(no_sets, range(len(levels) + 1, size + 1))]
    return Mined(fitting, whole(items["term"]), capped=True)


def _levels(
    baskets: Baskets, min_count: int, max_size: int, only_maximal: bool, limit: int, threads: int
) -> list[Level] | None:
    """None if there are more sets than the limit, or they take too many steps."""
    most = np.array([limit, max(STEPS_FOR_EACH_SET * limit, LEAST_STEPS)])
    spent = [np.zeros(2, np.int64)]

    def search(item: int) -> tuple[Array, Array, int]:
        room = most - spent[0]
        rows = project(item, baskets.offsets, baskets.items, baskets.bitmaps, min_count)
        members, sets, steps = search_closed(item, *rows, min_count, max_size, only_maximal, *room)
        spent[0] = spent[0] + (len(sets), steps)  # only to stop early; the sums below decide
        return members, sets, steps

    if not (found := in_threads(search, range(len(baskets.bitmaps)), threads)):
        return []
    members, sets, steps = zip(*found, strict=True)
    if sum(map(len, sets)) > most[0] or sum(steps) > most[1]:
        return None
    sizes, supports = np.concatenate(sets).T
    return by_size(np.concatenate(members), sizes, supports)
