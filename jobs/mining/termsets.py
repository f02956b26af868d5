"""Frequent termsets by Apriori: inside one task if the baskets fit, else by count distribution."""

from dataclasses import replace

import pyarrow as pa

from webmill.arrays import numbers, whole
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.engine.settings import EngineSettings
from webmill.mining import apriori
from webmill.mining.baskets import count_items, frequent_items
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import BASKETS, TERMSETS

from . import levels
from .levels import BASKET_TERMS, ITEMS, LEVEL, keep_frequent

COUNTED = replace(ITEMS, name="counted_items")


def count_terms(baskets: pa.Table, task: Task) -> pa.Table:
    return count_items(baskets["terms"])


def first_level(counted: pa.Table, task: Task) -> pa.Table:
    items = frequent_items(counted, task.params["min_count"])
    levels.pass_on(apriori.single_items(numbers(items["support"])), whole(items["term"]), task)
    return items


def mine_rest(baskets: pa.Table, task: Task) -> None:
    items, settings = task.read(ITEMS), task.settings(TermsetSettings)
    limits = (task.params["min_count"], settings.max_size, settings.max_sets)
    mined = apriori.mine_levels(levels.lay_out(baskets, items), items, *limits, task.threads)
    for level in mined.levels[1:]:
        levels.store(level, mined.items, task)
    task.count("_complete_size", len(mined.levels) if mined.capped else 0)


COUNT = Step(
    "count", reads=BASKET_TERMS, map=count_terms, key="term", reduce=keep_frequent, writes=[COUNTED]
)
FIRST = Step(
    "first", reads=COUNTED, partitions=1, reduce=first_level, writes=[ITEMS, LEVEL, TERMSETS]
)
REST = Step(
    "rest", reads=BASKET_TERMS, partitions=1, reduce=mine_rest, shared=[ITEMS], appends=[TERMSETS]
)


def plan(run: Run) -> Plan:
    settings = run.settings(TermsetSettings)
    min_count = settings.min_count(run.rows(BASKETS))
    yield COUNT.using(min_count=min_count)
    passes = (yield FIRST.using(min_count=min_count))["_passes"]
    bitmap_bytes = run.rows(ITEMS) * run.rows(BASKETS) // 8
    if passes and run.size(BASKETS) + bitmap_bytes <= run.settings(EngineSettings).task_bytes:
        capped_at = (yield REST.using(min_count=min_count))["_complete_size"]
    else:
        capped_at = yield from levels.count_by_levels(run, min_count, passes)
    sizes = f"up to {size} terms" if (size := capped_at or settings.max_size) else "any size"
    run.note(f"complete for sets of {sizes} in at least {min_count:,} baskets")
    if capped_at:
        run.note("larger sets would exceed termsets.max_sets: raise it, or termsets.min_support")


JOB = Job(
    COUNT,
    FIRST,
    REST,
    levels.CANDIDATES,
    levels.NEXT,
    plan=plan,
    needs=["keywords"],
    reads=[BASKETS],
    writes=[TERMSETS],
)
