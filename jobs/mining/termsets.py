"""Frequent termsets by Apriori: inside one task if the baskets fit, else by count distribution."""

from dataclasses import replace

import pyarrow as pa

from webmill.arrays import numbers, whole
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.engine.settings import EngineSettings
from webmill.index.tables import ADDRESSES
from webmill.mining import apriori
from webmill.mining.baskets import count_items, frequent_items
from webmill.mining.depth_first import mine_closed
from webmill.mining.settings import Kind, TermsetSettings
from webmill.mining.tables import BASKETS, TERMSETS

from . import levels
from .levels import BASKET_TERMS, FOUND, ITEMS, LEVEL, keep_frequent

COUNTED = replace(ITEMS, name="counted_items")


def count_terms(baskets: pa.Table, task: Task) -> pa.Table:
    return count_items(baskets["terms"])


def first_level(counted: pa.Table, task: Task) -> pa.Table:
    items = frequent_items(counted, task.params["min_count"])
    levels.pass_on(apriori.single_items(numbers(items["support"])), whole(items["term"]), task)
    return items


def mine_rest(baskets: pa.Table, task: Task) -> None:
    items, settings, kind = task.read(ITEMS), task.settings(TermsetSettings), task.params["kind"]
    laid_out = levels.lay_out(baskets, items)
    limits = (task.params["min_count"], settings.size_limit(kind), settings.max_sets, task.threads)
    if kind == "frequent":
        mined, stored = apriori.mine_levels(laid_out, items, *limits), 1
    else:
        mined, stored = mine_closed(laid_out, items, *limits, only_maximal=kind == "maximal"), 0
    for level in mined.levels[stored:]:
        levels.store(level, mined.items, task)
    task.count("_complete_size", len(mined.levels) if mined.capped else 0)


COUNT = Step(
    "count", reads=BASKET_TERMS, map=count_terms, key="term", reduce=keep_frequent, writes=[COUNTED]
)
FIRST = Step(
    "first", reads=COUNTED, partitions=1, reduce=first_level, writes=[ITEMS, LEVEL, FOUND, TERMSETS]
)
REST = Step(
    "rest", reads=BASKET_TERMS, partitions=1, reduce=mine_rest, shared=[ITEMS], appends=[TERMSETS]
)


STEPS = (COUNT, FIRST, REST, levels.CANDIDATES, levels.NEXT)


def mine(run: Run, kind: Kind) -> Plan:
    settings = run.settings(TermsetSettings)
    # Windows are many, and nearly all empty of any one subject. So a share is of the pages.
    counted = ADDRESSES if settings.window and run.has(ADDRESSES) else BASKETS
    min_count = settings.min_count(run.rows(counted))
    yield COUNT.using(min_count=min_count)
    passes = (yield FIRST.using(min_count=min_count, kind=kind))["_passes"]
    bitmap_bytes = run.rows(ITEMS) * run.rows(BASKETS) // 8
    if passes and run.size(BASKETS) + bitmap_bytes <= run.settings(EngineSettings).task_bytes:
        capped_at = (yield REST.using(min_count=min_count, kind=kind))["_complete_size"] or None
    else:
        capped_at = yield from levels.count_by_levels(run, kind, min_count, passes)
    size = settings.size_limit(kind) or None if capped_at is None else capped_at
    sets = "sets" if kind == "frequent" else f"{kind} sets"
    sizes = "any size" if size is None else f"up to {size} terms"
    run.note(f"complete for {sets} of {sizes} in at least {min_count:,} baskets")
    if capped_at is not None:
        run.note("larger sets would exceed termsets.max_sets: raise it, or termsets.min_support")


def plan(run: Run) -> Plan:
    yield from mine(run, run.settings(TermsetSettings).kind)


JOB = Job(*STEPS, plan=plan, needs=["keywords"], reads=[BASKETS, ADDRESSES], writes=[TERMSETS])
