"""Between two snapshots, find which new pages took text from which old ones.

In a run, the earlier snapshot is the one that the run follows.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import distinct_rows, encode, first_rows, flatten, join, numbers, owners
from webmill.copies.kinship import COPY_RESEMBLANCE, inheritance
from webmill.copies.settings import CopySettings
from webmill.copies.tables import COPIES, GENEALOGY, PARENTS
from webmill.engine import STRING, Job, Plan, Run, Step, Table, Task, count_each
from webmill.engine.shuffle import place
from webmill.errors import UsageError
from webmill.graph.tables import RANKS
from webmill.index.tables import PAGES, SEGMENTS

from . import ages
from .ages import EARLIER, KINDS, LATER, NEW, OLD, SUSPECTS

EARLIER_RANKS = RANKS.earlier
EARLIER_COPIES = COPIES.only("id", "group_id").earlier
VISITS = Table(
    "visits", {**NEW.columns, "place": pa.int64(), "parents": pa.large_list(STRING)}, scratch=True
)
"""A new page, once for each partition that holds some of its possible parents."""
KIN = replace(PARENTS, name="kin", scratch=True)


def send(suspects: pa.Table, task: Task) -> pa.Table:
    pairs = distinct_rows(suspects)
    pairs = pairs.append_column("place", [place(pairs["parent"], task.params["places"], None)])
    visits = pairs.group_by(["id", "place"], use_threads=False).aggregate([("parent", "list")])
    new = task.read(NEW)
    pages = new.take(pc.index_in(visits["id"], new["id"])).append_column("place", visits["place"])
    return pages.append_column("parents", visits["parent_list"])


def compare(visits: pa.Table, task: Task) -> pa.Table | None:
    if not len(visits):
        return None
    names, offsets = flatten(visits["parents"])
    (parents, distinct), children, old = encode(names), owners(offsets), task.read(OLD)
    old = old.take(pc.index_in(distinct, old["id"]))
    texts = pa.chunked_array([*visits["text"].chunks, *old["text"].chunks])
    found = inheritance(texts, children, len(visits) + parents, task.settings(CopySettings))
    is_same_site = pc.equal(visits["site"].take(children), old["site"].take(parents))
    columns = {"id": visits["id"].take(children), "parent": names, "is_same_site": is_same_site}
    kin = KIN.conform(columns | dict(zip(found.column_names, found.columns, strict=True)))
    return kin.filter(
        (pc.field("shared_words") > 0) | (pc.field("resemblance") >= COPY_RESEMBLANCE)
    )


def list_parents(kin: pa.Table, task: Task) -> pa.Table:
    """Old pages that are copies of each other count as one parent: that most like the child."""
    kin = kin.sort_by([("id", "ascending"), ("resemblance", "descending"), ("parent", "ascending")])
    groups = pc.coalesce(of_parents(kin, task.read(EARLIER_COPIES)), kin["parent"])
    kin = kin.take(first_rows(encode(join(kin["id"], groups, separator="\0"))[0]))
    ranks = of_parents(kin, task.read(EARLIER_RANKS))
    task.emit(PARENTS, kin.drop_columns("parent_rank").append_column("parent_rank", ranks))

    pages = task.read(KINDS).sort_by("id")
    children = numbers(pc.index_in(kin["id"], pages["id"]))
    counts = np.bincount(children, minlength=len(pages))
    is_copy = np.bincount(children, numbers(kin["resemblance"]) >= COPY_RESEMBLANCE, len(pages)) > 0
    kinds = pc.if_else(is_copy, "copy", pc.if_else(counts > 0, "child", pages["kind"]))
    count_each(kinds, task)
    return pa.table({"id": pages["id"], "kind": kinds, "parents": counts})


def of_parents(kin: pa.Table, known: pa.Table) -> pa.ChunkedArray:
    """The second column of a table of old pages."""
    return known[1].take(pc.index_in(kin["parent"], known["id"]))


SEND = Step("send", reads=SUSPECTS, key="id", reduce=send, aligned=[NEW], writes=[VISITS])
COMPARE = Step("compare", reads=VISITS, key="place", reduce=compare, aligned=[OLD], writes=[KIN])
LIST = Step(
    "list",
    reads=KIN,
    key="id",
    reduce=list_parents,
    aligned=[KINDS],
    shared=[EARLIER_COPIES, EARLIER_RANKS],
    writes=[GENEALOGY, PARENTS],
)


def plan(run: Run) -> Plan:
    if not run.has(EARLIER):
        if not run.has(SEGMENTS):
            raise UsageError(f"genealogy needs --in {EARLIER.name}=PATH too, to compare with")
        for table, earlier in ((PAGES, EARLIER), (RANKS, EARLIER_RANKS), (COPIES, EARLIER_COPIES)):
            run.bind(earlier, run.previous(table))
    partitions = run.partitions_for(EARLIER, LATER)
    yield ages.PLACE.using(partitions)
    yield ages.LABEL.using(partitions)
    if run.rows(OLD) and run.rows(NEW):
        yield ages.PRINT.using(partitions)
        yield ages.PAIR.using(partitions)
        yield SEND.using(partitions, places=partitions)
        yield COMPARE.using(partitions)
    yield LIST.using(partitions)


JOB = Job(
    *ages.STEPS,
    SEND,
    COMPARE,
    LIST,
    plan=plan,
    needs=["pages"],
    reads=[LATER, EARLIER, EARLIER_RANKS, EARLIER_COPIES],
)
