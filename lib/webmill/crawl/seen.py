"""The seen list: a few sorted runs, so that a round costs what it adds and not what is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, encode, find_sorted, first_rows, numbers
from webmill.crawl.tables import SEEN
from webmill.kernel import Array


class Known(NamedTuple):
    is_known: Array
    score: Array
    depth: Array
    is_waiting: Array


class Seen:
    def __init__(self, kept: Sequence[pa.Table], merging: Sequence[pa.Table]) -> None:
        """Take runs, the oldest first."""
        self._kept, self._fresh = list(kept), list(merging)

    def look_up(self, keys: Column) -> Known:
        known = Known(*(np.zeros(len(keys), kind) for kind in (bool, float, np.int32, bool)))
        for run in (*self._kept, *self._fresh) if len(keys) else ():
            rows = find_sorted(keys, run["key"])
            if (found := rows >= 0).any():
                known.is_known[found] = True
                for values, name in zip(known[1:], Known._fields[1:], strict=True):
                    values[found] = numbers(run[name].take(rows[found]))
        return known

    def put(self, keys: Column, scores: Array, depths: Array, is_waiting: bool) -> None:
        """Add distinct keys, or replace what is known of them."""
        if len(keys):
            waiting = np.full(len(keys), is_waiting)
            rows = {"key": keys, "score": scores, "depth": depths, "is_waiting": waiting}
            self._fresh.append(SEEN.conform(rows).sort_by("key").combine_chunks())

    def new_run(self) -> pa.Table:
        """The runs that were to merge, and all that was put."""
        rows = pa.concat_tables([*reversed(self._fresh), SEEN.empty()])
        return rows.take(first_rows(encode(rows["key"])[0])).sort_by("key").combine_chunks()


def runs_to_keep(sizes: Sequence[int]) -> int:
    """How many of a bucket's runs, oldest first, stay as they are.

    Each must be more than twice the size of all that follow, so there are few runs to search and
    a row is rewritten a logarithmic number of times.
    """
    return next((n for n, size in enumerate(sizes) if size <= 2 * sum(sizes[n + 1 :])), len(sizes))
