"""Name and write termsets, which on dense baskets takes longer than finding them."""

from functools import partial

import numpy as np
import pyarrow as pa

from webmill.arrays import sort_order
from webmill.engine import Task
from webmill.kernel import Array
from webmill.mining.apriori import Level, as_termsets
from webmill.mining.tables import TERMSETS

SETS_IN_PART = 1 << 20


def store(levels: list[Level], items: pa.Array, task: Task) -> None:
    """Each level's commonest set comes first, and the terms of each set are in order."""
    order, place = sort_order(items)

    def named(level: Level, rows: Array) -> pa.Table:
        members = place.take(level.sets.take(rows, axis=0))
        members.sort(axis=1)
        return as_termsets(Level(members, level.supports[rows]), items.take(order))

    parts = [partial(named, level, rows) for level in levels for rows in _rows_of_parts(level)]
    task.emit_each(TERMSETS, parts)


def _rows_of_parts(level: Level) -> list[Array]:
    most = level.supports.max(initial=0)
    rarity = (most - level.supports).astype(np.min_scalar_type(most))  # short keys sort by radix
    commonest = np.argsort(rarity, kind="stable")
    return np.split(commonest, range(SETS_IN_PART, len(commonest), SETS_IN_PART))
