"""Group exact and near copies: inside one task for one segment, and otherwise in several steps."""

import pyarrow as pa

from webmill.copies.groups import find_copies, name_groups
from webmill.copies.settings import CopySettings
from webmill.copies.tables import COPIES, MATCHES
from webmill.engine import Job, Plan, Run, Step, Task

from . import comparing, pairing
from .texts import IDS, TEXTS, read_main_texts


def group_segment(pages: pa.Table, task: Task) -> pa.Table:
    copies, compared = find_copies(pages["id"], read_main_texts(task), task.settings(CopySettings))
    task.count("_compared", compared)
    return counted(copies, task)


def group_matches(matches: pa.Table, task: Task) -> pa.Table:
    return counted(name_groups(matches), task)


def counted(copies: pa.Table, task: Task) -> pa.Table:
    if len(copies):
        task.count("groups", len(copies["group_id"].unique()))
    return copies


ALL = Step("all", reads=IDS, reduce=group_segment, aligned=[TEXTS], writes=[COPIES])
GROUP = Step("group", reads=MATCHES, partitions=1, reduce=group_matches, writes=[COPIES])


def plan(run: Run) -> Plan:
    if len(run.parts(TEXTS)) > 1:
        segments = 1 + max(part.partition for part in run.parts(TEXTS))
        yield from pairing.find_pairs(run, segments)
        yield from comparing.compare_pairs(run, segments)
        if run.rows(MATCHES):
            yield GROUP
    elif run.rows(TEXTS) > 1:
        yield ALL


JOB = Job(
    ALL,
    *pairing.STEPS,
    *comparing.STEPS,
    GROUP,
    plan=plan,
    needs=["pages"],
    reads=[TEXTS],
    writes=[COPIES, pairing.SKETCHES, comparing.WANTED, comparing.SETS],
)
