"""Find the sites that are replicas of each other, from the paths and the groups of their pages."""

import pyarrow as pa

from webmill.copies.replicas import confirm, pair_sites
from webmill.copies.settings import CopySettings
from webmill.copies.tables import REPLICAS, SITE_PAIRS
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.errors import UsageError
from webmill.graph.hosts import PUBLISHED, add_up
from webmill.graph.mirrors import GROUPS, keys_of_copies
from webmill.graph.settings import GraphSettings
from webmill.graph.tables import PLACES

from ..graph.hosts import PAGES, SOME_PAGES


def key_pages(copies: pa.Table, task: Task) -> pa.Table:
    depth = task.settings(GraphSettings).site_depth
    return keys_of_copies(copies, task.read(PLACES, PUBLISHED), depth)


def pair_up(pages: pa.Table, task: Task) -> pa.Table:
    return pair_sites(pages)


def confirm_pairs(pairs: pa.Table, task: Task) -> pa.Table:
    return confirm(pairs, add_up(task.read(SOME_PAGES)), task.settings(CopySettings).replica_share)


PAIR = Step(
    "pair",
    reads=GROUPS,
    map=key_pages,
    key="key",
    reduce=pair_up,
    shared=[PLACES],
    writes=[SITE_PAIRS],
)
CONFIRM = Step(
    "confirm",
    reads=SITE_PAIRS,
    partitions=1,
    reduce=confirm_pairs,
    shared=[SOME_PAGES],
    writes=[REPLICAS],
)


def plan(run: Run) -> Plan:
    if not run.rows(GROUPS):
        return
    if not run.rows(PLACES):
        raise UsageError("replicas needs --in addresses=PATH too, with the id of every page")
    yield PAIR
    if run.rows(SITE_PAIRS):
        yield PAGES
        yield CONFIRM


JOB = Job(PAIR, PAGES, CONFIRM, plan=plan, needs=["copies"], reads=[GROUPS, PLACES])
