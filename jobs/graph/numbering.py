"""Steps that turn links between names into edges between numbers.

Names are spread over partitions by hash. The node in row r of partition p, out of n, has the number
r * n + p, so a shuffle by number reaches the partition that holds it.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, numbers
from webmill.engine import STRING, Plan, Run, Step, Table, Task
from webmill.graph.tables import LINKS
from webmill.index.tables import PAGES
from webmill.kernel import Array

ENDS, PAGE_IDS = LINKS.only("source", "target"), PAGES.only("id")
NODES = Table("nodes", {"id": STRING}, scratch=True)
HALF_EDGES = Table("half_edges", {"source": STRING, "target": pa.int64()}, scratch=True)
EDGES = Table("edges", {"source_row": pa.int32(), "target": pa.int64()}, scratch=True)
"""Distinct, without self-links, and in the partition of their source."""


def names_in(links: pa.Table, task: Task) -> dict[str, Column]:
    return {
        "id": pc.unique(pa.chunked_array(links["source"].chunks + links["target"].chunks, STRING))
    }


def distinct_names(names: pa.Table, task: Task) -> dict[str, Column]:
    return {"id": pc.unique(names["id"]).sort()}


def rows_of(names: Column, task: Task) -> Array:
    return numbers(pc.index_in(names, task.read(NODES)["id"]).fill_null(-1)).astype(np.int64)


def number_targets(links: pa.Table, task: Task) -> pa.Table:
    rows = rows_of(links["target"], task)
    targets = rows * task.params["blocks"] + task.partition
    return pa.table({"source": links["source"], "target": targets}).filter(rows >= 0)


def number_sources(links: pa.Table, task: Task) -> dict[str, Array]:
    rows, targets = rows_of(links["source"], task), numbers(links["target"])
    kept = (rows >= 0) & (rows * task.params["blocks"] + task.partition != targets)
    base = targets.max(initial=0) + 1
    pairs = np.sort(rows[kept] * base + targets[kept])
    source_rows, targets = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], base)
    return {"source_row": source_rows, "target": targets}


PAGE_NODES = Step("page nodes", reads=PAGE_IDS, key="id", reduce=distinct_names, writes=[NODES])
LINK_NODES = replace(PAGE_NODES, name="link nodes", reads=ENDS, map=names_in)
TARGETS = Step(
    "targets", reads=ENDS, key="target", reduce=number_targets, aligned=[NODES], writes=[HALF_EDGES]
)
SOURCES = Step(
    "sources",
    reads=HALF_EDGES,
    key="source",
    reduce=number_sources,
    aligned=[NODES],
    writes=[EDGES],
)
STEPS = (PAGE_NODES, LINK_NODES, TARGETS, SOURCES)


def number_graph(run: Run, blocks: int) -> Plan:
    """The nodes are the pages or, given links alone, all that they name."""
    yield (PAGE_NODES if run.has(PAGES) else LINK_NODES).using(blocks)
    if run.rows(LINKS):
        yield TARGETS.using(blocks, blocks=blocks)
        yield SOURCES.using(blocks, blocks=blocks)
        run.bind(HALF_EDGES, [])
