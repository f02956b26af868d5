"""Steps of Apriori by count distribution, for baskets that no one task can hold.

Every task counts the same candidates in its own baskets, and a shuffle adds the counts up. A level
with too many candidates for a task's memory is counted in several passes.
"""

from collections.abc import Generator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, lists, numbers, offsets_of, sums_by, whole
from webmill.engine import STRING, Counters, Run, Step, Table, Task
from webmill.engine.settings import EngineSettings
from webmill.kernel import Array
from webmill.mining import apriori, counting
from webmill.mining.baskets import Baskets, CodedBaskets
from webmill.mining.closure import best_extensions
from webmill.mining.settings import Kind, TermsetSettings
from webmill.mining.tables import BASKETS, TERMSETS

from .storing import store

BASKET_TERMS = BASKETS.only("terms")
ITEMS = Table("items", {"term": STRING, "support": pa.int64()}, scratch=True)
NUMBERED = Table("numbered_baskets", {"items": pa.large_list(pa.int32())}, scratch=True)
"""The frequent terms, as their rows of ITEMS."""
LEVEL = Table(
    "level",
    {"items": pa.large_list(pa.uint32()), "support": pa.int64(), "pass": pa.int64()},
    scratch=True,
)
"""The frequent sets of one size, each with the pass that counts its extensions."""
FOUND = Table("found", {"candidate": pa.int64(), "support": pa.int64()}, scratch=True)
"""A candidate is the row of a set times the number of items, plus the item that extends it."""

CANDIDATES_IN_PASS = 1 << 22


def number_baskets(baskets: pa.Table, task: Task) -> dict[str, pa.Array]:
    members, offsets = CodedBaskets(baskets["terms"]).among(task.read(ITEMS)["term"])
    return {"items": lists(offsets, members)}


def laid_out(numbered: pa.Table, item_count: int) -> Baskets:
    members, offsets = flatten(numbered["items"])
    return Baskets.from_numbers(numbers(members), offsets, item_count)


def count_candidates(baskets: pa.Table, task: Task) -> pa.Table:
    items, level, counts = task.read(ITEMS), task.read(LEVEL), FOUND.empty()
    sets, this_pass = as_sets(level), task.params["this_pass"]
    first, last = np.searchsorted(numbers(level["pass"]), [this_pass, this_pass + 1]).tolist()
    step = max(4 * task.settings(EngineSettings).task_bytes // len(items), 1024)
    for start in range(0, len(baskets), step):  # as many as have room for their bitmaps
        some = laid_out(baskets.slice(start, step), len(items))
        layout = (some.offsets, some.items, some.bitmaps)
        found = counting.count_candidates(sets, first, last, *layout, 1, 1 << 60).astype(np.int64)
        new = pa.table([found[:, 0] * len(items) + found[:, 1], found[:, 2]], schema=FOUND.schema)
        counts = sums_by(pa.concat_tables([counts, new]), "candidate") if start else new
    return counts


def keep_frequent(counts: pa.Table, task: Task) -> pa.Table:
    """Only the total of all the tasks' counts can be held against the minimum."""
    totals = sums_by(counts, counts.column_names[0])
    return totals.filter(pc.field("support") >= task.params["min_count"])


def next_level(found: pa.Table, task: Task) -> None:
    ordered, items = found.sort_by("candidate"), whole(task.read(ITEMS)["term"])
    columns = [*np.divmod(numbers(ordered["candidate"]), len(items)), numbers(ordered["support"])]
    rows = np.column_stack(columns).astype(np.int64)
    level = apriori.Level(as_sets(stored := task.read(LEVEL)), numbers(stored["support"]))
    pass_on(larger := apriori.extend(level.sets, rows), items, task)
    if (kind := task.params["kind"]) != "frequent":
        is_kept = best_extensions(level, larger) < (level.supports if kind == "closed" else 1)
        store([apriori.Level(level.sets[is_kept], level.supports[is_kept])], items, task)


def as_sets(level: pa.Table) -> Array:
    return numbers(flatten(level["items"])[0]).reshape(len(level), -1)


def pass_on(level: apriori.Level, items: pa.Array, task: Task) -> None:
    if task.params["kind"] == "frequent":  # the other kinds are known only from the next level
        store([level], items, task)
    sets, per_pass = level.sets, min(CANDIDATES_IN_PASS, task.settings(TermsetSettings).max_sets)
    # A set is extended by each later one with the same prefix.
    family_ends = np.append(np.flatnonzero((sets[1:, :-1] != sets[:-1, :-1]).any(1)), len(sets) - 1)
    rows = np.arange(len(sets))
    before = offsets_of(family_ends[np.searchsorted(family_ends, rows)] - rows)
    distinct, passes = np.unique(before[:-1] // per_pass, return_inverse=True)
    task.count("_passes", len(distinct) if before[-1] else 0)
    members = lists(np.arange(0, sets.size + 1, sets.shape[1]), sets.ravel())
    task.emit(LEVEL, {"items": members, "support": level.supports, "pass": passes})


NUMBER = Step("number", reads=BASKET_TERMS, map=number_baskets, shared=[ITEMS], writes=[NUMBERED])
CANDIDATES = Step(
    "candidates",
    reads=NUMBERED,
    map=count_candidates,
    key="candidate",
    reduce=keep_frequent,
    shared=[ITEMS, LEVEL],
    appends=[FOUND],
)
NEXT = Step(
    "next",
    reads=FOUND,
    partitions=1,
    reduce=next_level,
    shared=[ITEMS, LEVEL],
    writes=[LEVEL, FOUND],
    appends=[TERMSETS],
)


def count_by_levels(
    run: Run, kind: Kind, min_count: int, passes: int
) -> Generator[Step, Counters, int | None]:
    """Go on from the single items. If the cap stops that, return the last complete size."""
    settings = run.settings(TermsetSettings)
    lag = int(kind != "frequent")  # whether a set is closed or maximal shows one level later
    done, total, limit = 1 - lag, run.rows(LEVEL), settings.size_limit(kind)
    while (passes or (lag and run.rows(LEVEL))) and not 0 < limit <= done:
        for this_pass in range(passes):
            yield CANDIDATES.using(min_count=min_count, this_pass=this_pass)
            if run.rows(FOUND) > max(settings.max_sets - total, 0):
                return done
        total += run.rows(FOUND)
        done, passes = done + 1, (yield NEXT.using(kind=kind))["_passes"]
    return None
