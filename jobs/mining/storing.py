"""Name and write termsets, which on dense baskets takes longer than finding them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from webmill.arrays import sort_order
from webmill.engine import Task
from webmill.mining.apriori import Level, as_termsets
from webmill.mining.tables import TERMSETS

SETS_IN_PART = 1 << 20


def store(levels: list[Level], items: pa.Array, task: Task) -> None:
    """Each part is named while the one before it is written."""
    parts = _parts(levels, items)
    with ThreadPoolExecutor(1) as namer:
        coming = namer.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = namer.submit(next, parts, None)
            task.emit(TERMSETS, part)


def _parts(levels: list[Level], items: pa.Array) -> Iterator[pa.Table]:
    """Each level's commonest set comes first, and the terms of each set are in order."""
    order, place = sort_order(items)
    for sets, supports in levels:
        most = supports.max(initial=0)
        rarity = (most - supports).astype(np.min_scalar_type(most))  # short keys sort by radix
        commonest = np.argsort(rarity, kind="stable")
        for start in range(0, len(commonest), SETS_IN_PART):
            rows = commonest[start : start + SETS_IN_PART]
            members = place.take(sets.take(rows, axis=0))
            members.sort(axis=1)
            yield TERMSETS.conform(as_termsets(Level(members, supports[rows]), items.take(order)))
