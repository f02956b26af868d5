"""The requests that wait: runs that are never rewritten, read through a head for each host.

A URL whose score rises is queued again. The seen list knows which URLs have been taken, and rows
for those are passed over.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, encode, first_rows, numbers, offsets_of, owners
from webmill.crawl.seen import Seen
from webmill.crawl.tables import HEADS, QUEUE
from webmill.kernel import Array

RUN_ORDER = [("host", "ascending"), ("lane", "ascending"), ("score", "descending")]


class Queue:
    def __init__(
        self, kept: Sequence[pa.Table], merging: Sequence[pa.Table], heads: pa.Table, seen: Seen
    ) -> None:
        self._kept, self._merging, self._seen = list(kept), list(merging), seen
        self.heads = heads.filter(numbers(heads["run"]) < len(kept))
        self.new_run = QUEUE.empty()

    @property
    def size(self) -> int:
        """At most this many requests wait."""
        return int((numbers(self.heads["end"]) - numbers(self.heads["start"])).sum())

    def add(self, rows: pa.Table) -> None:
        """Make the round's one new run, of these rows and what waits in the runs that merge."""
        rows = pa.concat_tables([*self._merging, QUEUE.conform(rows)])
        rows = rows.filter(self._seen.look_up(rows["url"]).is_waiting)
        rows = _once_a_lane(rows.sort_by([*RUN_ORDER, ("url", "ascending")]))
        starts = first_rows(2 * encode(rows["host"])[0] + numbers(rows["lane"]))
        heads = {
            "host": rows["host"].take(starts),
            "run": np.full(len(starts), len(self._kept)),
            "start": starts,
            "end": np.append(starts, len(rows))[1:],
        }
        self.new_run = rows.combine_chunks()
        self.heads = pa.concat_tables([self.heads, HEADS.conform(heads)])

    def take(self, room_of: Callable[[Column], Array], limit: int) -> pa.Table:
        """The best requests, the best first: for each host as many as it has room for."""
        codes, hosts = encode(self.heads["host"])
        room = np.minimum(room_of(hosts), max(limit // max(len(hosts), 1), 1))
        rows = self._front(room[codes]).sort_by([("score", "descending"), ("url", "ascending")])
        rows = _once_a_lane(rows)
        # Hosts take turns among equal scores, and lanes take turns throughout.
        lanes, host_turns = numbers(rows["lane"]), turns(encode(rows["host"])[0])
        order = np.lexsort((host_turns, -numbers(rows["score"])))
        rows = rows.take(order[np.lexsort((lanes[order], turns(lanes[order])))])
        rows = rows.take(first_rows(encode(rows["url"])[0]))

        codes = encode(pa.chunked_array([hosts, *rows["host"].chunks]))[0][len(hosts) :]
        rows = rows.filter(turns(codes) < room[codes]).slice(0, limit)
        self._seen.put(rows["url"], numbers(rows["score"]), numbers(rows["depth"]), False)
        return rows

    def waiting(self) -> pa.Table:
        rows = self._front(numbers(self.heads["end"]))
        return rows.take(first_rows(encode(rows["url"])[0]))

    def _front(self, wanted: Array) -> pa.Table:
        """At least this many rows that wait from each head, or all. Heads move past the rest."""
        runs, starts, ends = (numbers(self.heads[name]) for name in ("run", "start", "end"))
        sizes = 2 * wanted  # the last round's are still there
        while True:
            sizes = np.minimum(sizes, ends - starts)
            offsets = offsets_of(sizes)
            heads = owners(offsets)
            places = starts[heads] + np.arange(len(heads)) - offsets[heads]
            rows = pa.concat_tables(
                run.take(places[runs[heads] == number])
                for number, run in enumerate([*self._kept, self.new_run])
            )
            waits = self._seen.look_up(rows["url"]).is_waiting
            found = np.bincount(heads[waits], minlength=len(sizes))
            if not (is_short := (found < wanted) & (sizes < ends - starts)).any():
                break
            sizes = np.where(is_short, 4 * sizes, sizes)
        starts += sizes
        np.minimum.at(starts, heads[waits], places[waits])
        self.heads = self.heads.set_column(2, "start", [starts]).filter(starts < ends)
        return rows.filter(waits)


def _once_a_lane(rows: pa.Table) -> pa.Table:
    return rows.take(first_rows(2 * encode(rows["url"])[0] + numbers(rows["lane"])))


def turns(codes: Array) -> Array:
    """For each row, how many earlier rows have its code."""
    order = np.argsort(codes, kind="stable")
    earlier = np.empty(len(codes), np.int64)
    earlier[order] = np.arange(len(codes)) - offsets_of(np.bincount(codes))[codes[order]]
    return earlier
