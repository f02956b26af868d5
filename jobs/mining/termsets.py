"""Frequent termsets by Apriori: inside one task if the baskets fit, else by count distribution."""

from collections.abc import Generator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, lists, numbers, sort_order, whole
from webmill.engine import STRING, Counters, Job, Plan, Run, Step, Table, Task
from webmill.engine.settings import EngineSettings
from webmill.kernel import Array
from webmill.mining import apriori
from webmill.mining.baskets import Baskets, count_items, frequent_items, number_items
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import BASKETS, TERMSETS

BASKET_TERMS = BASKETS.only("terms")
COUNTED = Table("counted_items", {"term": STRING, "support": pa.int64()}, scratch=True)
ITEMS = Table("items", COUNTED.columns, scratch=True)
LEVEL = Table("level", {"items": pa.large_list(pa.uint32())}, scratch=True)
FOUND = Table("found", {"set": pa.int32(), "item": pa.int32(), "support": pa.int64()}, scratch=True)
SETS_IN_PART = 1 << 20


def count_terms(baskets: pa.Table, task: Task) -> pa.Table:
    return count_items(baskets["terms"])


def keep_frequent(counts: pa.Table, task: Task) -> pa.Table:
    """Add up the partitions' counts. Only the total can be held against the minimum."""
    keys = counts.column_names[:-1]
    totals = counts.group_by(keys, use_threads=False).aggregate([("support", "sum")])
    return totals.rename_columns(counts.column_names).filter(
        pc.field("support") >= task.params["min_count"]
    )


def first_level(counted: pa.Table, task: Task) -> pa.Table:
    items = frequent_items(counted, task.params["min_count"])
    pass_on(apriori.single_items(numbers(items["support"])), whole(items["term"]), task)
    return items


def mine_rest(baskets: pa.Table, task: Task) -> None:
    items, settings = task.read(ITEMS), task.settings(TermsetSettings)
    laid_out = Baskets.from_numbers(*number_items(baskets["terms"], items["term"]), len(items))
    limits = (task.params["min_count"], settings.max_size, settings.max_sets)
    mined = apriori.mine_levels(laid_out, items, *limits, task.threads)
    for level in mined.levels[1:]:
        store(level, mined.items, task)
    task.count("_complete_size", len(mined.levels) if mined.capped else 0)


def count_candidates(baskets: pa.Table, task: Task) -> pa.Table | None:
    items, sets = task.read(ITEMS)["term"], current_sets(task)
    step = max(8 * task.settings(EngineSettings).task_bytes // len(items), 64)
    counts = []
    for start in range(0, len(baskets), step):  # as many as have room for their bitmaps
        laid_out = Baskets.from_numbers(
            *number_items(baskets["terms"][start : start + step], items), len(items)
        )
        found = apriori.count_extensions(sets, laid_out, 1, task.params["limit"], task.threads)
        if found is None:
            task.count("_overflow")
            return None
        counts.append(FOUND.conform(dict(zip(FOUND.columns, found.T, strict=True))))
    return pa.concat_tables(counts)


def next_level(found: pa.Table, task: Task) -> None:
    ordered = found.sort_by([("set", "ascending"), ("item", "ascending")])
    rows = np.column_stack([numbers(column) for column in ordered.columns])
    pass_on(apriori.extend(current_sets(task), rows), whole(task.read(ITEMS)["term"]), task)


def current_sets(task: Task) -> Array:
    items, offsets = flatten(task.read(LEVEL)["items"])
    return numbers(items).reshape(len(offsets) - 1, -1)


def pass_on(level: apriori.Level, items: pa.Array, task: Task) -> None:
    store(level, items, task)
    offsets = np.arange(0, level.sets.size + 1, level.sets.shape[1])
    task.emit(LEVEL, {"items": lists(offsets, level.sets.ravel())})


def store(level: apriori.Level, items: pa.Array, task: Task) -> None:
    """Write a level, commonest set first, with the terms of each set in order."""
    order, place = sort_order(items)
    commonest = np.argsort(-level.supports, kind="stable")
    for start in range(0, len(commonest), SETS_IN_PART):
        rows = commonest[start : start + SETS_IN_PART]
        in_order = apriori.Level(np.sort(place[level.sets[rows]], axis=1), level.supports[rows])
        task.emit(TERMSETS, apriori.as_termsets(in_order, items.take(order)))


COUNT = Step(
    "count", reads=BASKET_TERMS, map=count_terms, key="term", reduce=keep_frequent, writes=[COUNTED]
)
FIRST = Step(
    "first", reads=COUNTED, partitions=1, reduce=first_level, writes=[ITEMS, LEVEL, TERMSETS]
)
REST = Step(
    "rest", reads=BASKET_TERMS, partitions=1, reduce=mine_rest, shared=[ITEMS], appends=[TERMSETS]
)
CANDIDATES = Step(
    "candidates",
    reads=BASKET_TERMS,
    map=count_candidates,
    key="set",
    reduce=keep_frequent,
    shared=[ITEMS, LEVEL],
    writes=[FOUND],
)
NEXT = Step(
    "next",
    reads=FOUND,
    partitions=1,
    reduce=next_level,
    shared=[ITEMS, LEVEL],
    writes=[LEVEL],
    appends=[TERMSETS],
)


def plan(run: Run) -> Plan:
    settings = run.settings(TermsetSettings)
    min_count = settings.min_count(run.rows(BASKETS))
    yield COUNT.using(min_count=min_count)
    yield FIRST.using(min_count=min_count)
    bitmap_bytes = run.rows(ITEMS) * run.rows(BASKETS) // 8
    if run.size(BASKETS) + bitmap_bytes <= run.settings(EngineSettings).task_bytes:
        capped_at = (yield REST.using(min_count=min_count))["_complete_size"]
    else:
        capped_at = yield from count_by_levels(run, min_count, settings)
    sizes = f"up to {size} terms" if (size := capped_at or settings.max_size) else "any size"
    run.note(f"complete for sets of {sizes} in at least {min_count:,} baskets")
    if capped_at:
        run.note("larger sets would exceed termsets.max_sets: raise it, or termsets.min_support")


def count_by_levels(
    run: Run, min_count: int, settings: TermsetSettings
) -> Generator[Step, Counters, int]:
    """Return the size at which the cap stopped the mining, or 0."""
    size = 1
    while run.rows(LEVEL) and size != settings.max_size:
        # A partition's candidates are not yet held against the minimum, so they get more room.
        counted = yield CANDIDATES.using(min_count=min_count, limit=4 * settings.max_sets)
        if counted["_overflow"] or run.rows(TERMSETS) + run.rows(FOUND) > settings.max_sets:
            return size
        yield NEXT
        size += 1
    return 0


JOB = Job(
    COUNT,
    FIRST,
    REST,
    CANDIDATES,
    NEXT,
    plan=plan,
    needs=["keywords"],
    reads=[BASKETS],
    writes=[TERMSETS],
)
