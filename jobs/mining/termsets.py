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
from .storing import store

COUNTED = replace(ITEMS, name="counted_items")
LEAST_TERM_BYTES = 9  # an offset and a letter


def count_terms(baskets: pa.Table, task: Task) -> pa.Table:
    return count_items(baskets["terms"])


def first_level(counted: pa.Table, task: Task) -> pa.Table:
    items = frequent_items(counted, task.params["min_count"])
    levels.pass_on(apriori.single_items(numbers(items["support"])), whole(items["term"]), task)
    return items


def mine_whole(baskets: pa.Table, task: Task) -> None:
    settings, kind = task.settings(TermsetSettings), task.params["kind"]
    laid_out = apriori.lay_out(baskets["terms"], min_count := task.params["min_count"])
    limits = (min_count, settings.size_limit(kind), settings.max_sets, task.threads)
    if kind == "frequent":
        mined = apriori.mine_levels(*laid_out, *limits)
    else:
        mined = mine_closed(*laid_out, *limits, only_maximal=kind == "maximal")
    store(mined.levels, mined.items, task)
    task.count("_complete_size", len(mined.levels) if mined.capped else 0)


COUNT = Step(
    "count", reads=BASKET_TERMS, map=count_terms, key="term", reduce=keep_frequent, writes=[COUNTED]
)
FIRST = Step(
    "first", reads=COUNTED, partitions=1, reduce=first_level, writes=[ITEMS, LEVEL, FOUND, TERMSETS]
)
WHOLE = Step("whole", reads=BASKET_TERMS, partitions=1, reduce=mine_whole, writes=[TERMSETS])

STEPS = (COUNT, FIRST, WHOLE, levels.NUMBER, levels.CANDIDATES, levels.NEXT)


def mine(run: Run, kind: Kind) -> Plan:
    settings = run.settings(TermsetSettings)
    # Windows are many, and nearly all empty of any one subject. So a share is of the pages.
    counted = ADDRESSES if settings.window and run.has(ADDRESSES) else BASKETS
    min_count = settings.min_count(run.rows(counted))
    items = run.size(BASKETS) // LEAST_TERM_BYTES // min_count  # at most
    if not _fits_one_task(run, items):
        yield COUNT.using(min_count=min_count)
        items = run.rows(COUNTED)
    if _fits_one_task(run, items):
        capped_at = (yield WHOLE.using(min_count=min_count, kind=kind))["_complete_size"] or None
    else:
        passes = (yield FIRST.using(min_count=min_count, kind=kind))["_passes"]
        capped_at = yield from levels.count_by_levels(run, kind, min_count, passes)
    size = settings.size_limit(kind) or None if capped_at is None else capped_at
    sets = "sets" if kind == "frequent" else f"{kind} sets"
    sizes = "any size" if size is None else f"up to {size} terms"
    run.note(f"complete for {sets} of {sizes} in at least {min_count:,} baskets")
    if capped_at is not None:
        run.note("larger sets would exceed termsets.max_sets: raise it, or termsets.min_support")


def _fits_one_task(run: Run, items: int) -> bool:
    bitmap_bytes = items * run.rows(BASKETS) // 8
    return run.size(BASKETS) + bitmap_bytes <= run.settings(EngineSettings).task_bytes


def plan(run: Run) -> Plan:
    yield from mine(run, run.settings(TermsetSettings).kind)


JOB = Job(*STEPS, plan=plan, needs=["keywords"], reads=[BASKETS, ADDRESSES], writes=[TERMSETS])
