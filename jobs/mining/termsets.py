"""Frequent termsets by Apriori.

One task mines the baskets if they fit, as they are or as the numbers of their frequent terms.
Otherwise the levels are counted by many.
"""

from collections.abc import Generator
from dataclasses import replace

import pyarrow as pa

from webmill.arrays import numbers, whole
from webmill.engine import Counters, Job, Plan, Run, Step, Task
from webmill.engine.settings import EngineSettings
from webmill.index.tables import ADDRESSES
from webmill.mining import apriori
from webmill.mining.baskets import Baskets, CodedBaskets, frequent_items, lay_out
from webmill.mining.depth_first import mine_closed
from webmill.mining.settings import Kind, TermsetSettings
from webmill.mining.tables import BASKETS, TERMSETS

from . import levels
from .levels import BASKET_TERMS, FOUND, ITEMS, LEVEL, NUMBERED, keep_frequent
from .storing import store

COUNTED = replace(ITEMS, name="counted_items")
LEAST_TERM_BYTES = 9  # an offset and a letter
COPIES_OF_NUMBERS = 3  # that a task holds while it lays numbered baskets out


def count_terms(baskets: pa.Table, task: Task) -> pa.Table:
    return CodedBaskets(baskets["terms"]).count()


def first_level(counted: pa.Table, task: Task) -> pa.Table:
    items = frequent_items(counted, task.params["min_count"])
    levels.pass_on(apriori.single_items(numbers(items["support"])), whole(items["term"]), task)
    return items


def mine_whole(baskets: pa.Table, task: Task) -> None:
    mine_in_memory(*lay_out(baskets["terms"], task.params["min_count"]), task)


def mine_numbered(baskets: pa.Table, task: Task) -> None:
    items = task.read(ITEMS)
    mine_in_memory(levels.laid_out(baskets, len(items)), items, task)


def mine_in_memory(baskets: Baskets, items: pa.Table, task: Task) -> None:
    settings, kind = task.settings(TermsetSettings), task.params["kind"]
    limits = task.params["min_count"], settings.size_limit(kind), settings.max_sets, task.threads
    if kind == "frequent":
        mined = apriori.mine_levels(baskets, items, *limits)
    else:
        mined = mine_closed(baskets, items, *limits, only_maximal=kind == "maximal")
    store(mined.levels, mined.items, task)
    task.count("_complete_size", len(mined.levels) if mined.capped else 0)


COUNT = Step(
    "count", reads=BASKET_TERMS, map=count_terms, key="term", reduce=keep_frequent, writes=[COUNTED]
)
FIRST = Step(
    "first", reads=COUNTED, partitions=1, reduce=first_level, writes=[ITEMS, LEVEL, FOUND, TERMSETS]
)
WHOLE = Step("whole", reads=BASKET_TERMS, partitions=1, reduce=mine_whole, writes=[TERMSETS])
WHOLE_NUMBERED = replace(
    WHOLE, name="numbered", reads=NUMBERED, reduce=mine_numbered, shared=[ITEMS]
)

STEPS = (COUNT, FIRST, WHOLE, WHOLE_NUMBERED, levels.NUMBER, levels.CANDIDATES, levels.NEXT)


def mine(run: Run, kind: Kind) -> Plan:
    settings = run.settings(TermsetSettings)
    # Windows are many, and nearly all empty of any one subject. So a share is of the pages.
    counted = ADDRESSES if settings.window and run.has(ADDRESSES) else BASKETS
    min_count = settings.min_count(run.rows(counted))
    capped_at = yield from find_sets(run, kind, min_count)
    size = settings.size_limit(kind) or None if capped_at is None else capped_at
    sets = "sets" if kind == "frequent" else f"{kind} sets"
    sizes = "any size" if size is None else f"up to {size} terms"
    run.note(f"complete for {sets} of {sizes} in at least {min_count:,} baskets")
    if capped_at is not None:
        run.note("larger sets would exceed termsets.max_sets: raise it, or termsets.min_support")


def find_sets(run: Run, kind: Kind, min_count: int) -> Generator[Step, Counters, int | None]:
    """If termsets.max_sets stops the search, return the last complete size."""

    def fits(size: int, items: int) -> bool:
        bitmap_bytes = items * run.rows(BASKETS) // 8
        return size + bitmap_bytes <= run.settings(EngineSettings).task_bytes

    step = WHOLE
    if not fits(run.size(BASKETS), items=run.size(BASKETS) // LEAST_TERM_BYTES // min_count):
        yield COUNT.using(min_count=min_count)
        passes = (yield FIRST.using(min_count=min_count, kind=kind))["_passes"]
        yield levels.NUMBER
        if not fits(COPIES_OF_NUMBERS * run.size(NUMBERED), run.rows(ITEMS)):
            return (yield from levels.count_by_levels(run, kind, min_count, passes))
        step = WHOLE_NUMBERED
    return (yield step.using(min_count=min_count, kind=kind))["_complete_size"] or None


def plan(run: Run) -> Plan:
    yield from mine(run, run.settings(TermsetSettings).kind)


JOB = Job(*STEPS, plan=plan, needs=["keywords"], reads=[BASKETS, ADDRESSES], writes=[TERMSETS])
