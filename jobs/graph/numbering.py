"""Steps that turn links between names into edges between numbers.

Names are spread over partitions by hash. The node in row r of partition p, out of n, has the number
r * n + p, so a shuffle by number reaches the partition that holds it. If m divides n, the same
goes for m blocks, each made of the partitions with one remainder.
"""

from collections.abc import Generator
from dataclasses import replace
from math import ceil, log2

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, numbers
from webmill.engine import STRING, Counters, Run, Step, Table, Task
from webmill.engine.settings import EngineSettings
from webmill.graph.tables import LINKS
from webmill.index.tables import ADDRESSES
from webmill.kernel import Array

ENDS, PAGE_IDS = LINKS.only("source", "target"), ADDRESSES.only("id")
NUMBER = pa.uint32()
NODES = Table("nodes", {"id": STRING, "number": NUMBER}, scratch=True)
HALF_EDGES = Table("half_edges", {"source": STRING, "target": NUMBER}, scratch=True)
EDGES = Table("edges", {"source": NUMBER, "target": NUMBER}, scratch=True)
"""Distinct, without self-links, and in the partition of their source."""

PAGE_BYTES = 128  # of an id and its number; a page without links takes room too


def names_in(links: pa.Table, task: Task) -> dict[str, Column]:
    ends = pa.chunked_array(links["source"].chunks + links["target"].chunks, STRING)
    return {"id": pc.unique(ends)}


def number_names(names: pa.Table, task: Task) -> dict[str, Column]:
    ids = pc.unique(names["id"]).drop_null().sort()
    return {"id": ids, "number": np.arange(len(ids)) * task.params["stride"] + task.partition}


def numbers_of(names: Column, task: Task) -> Column:
    """Null for a name that is no node."""
    nodes = task.read(NODES)
    return nodes["number"].take(pc.index_in(names, nodes["id"]))


def number_targets(links: pa.Table, task: Task) -> pa.Table:
    return links.set_column(1, "target", numbers_of(links["target"], task)).drop_null()


def number_sources(links: pa.Table, task: Task) -> dict[str, Array]:
    edges = links.set_column(0, "source", numbers_of(links["source"], task)).drop_null()
    sources, targets = numbers(edges["source"]), numbers(edges["target"])
    pairs = np.sort((sources.astype(np.uint64) << 32 | targets)[sources != targets])
    pairs = np.delete(pairs, np.flatnonzero(pairs[1:] == pairs[:-1]))
    return {"source": (pairs >> 32).astype(np.uint32), "target": pairs.astype(np.uint32)}


def rows_in_block(nodes: Column, edge_ends: Column, blocks: int) -> Array:
    """Where each of some numbers is among those of a block's nodes."""
    places = numbers(nodes) // blocks
    rows = np.empty(places.max(initial=0) + 1, np.uint32)
    rows[places] = np.arange(len(places))
    found = [rows[numbers(chunk) // blocks] for chunk in edge_ends.chunks]
    return np.concatenate([rows[:0], *found])


PAGE_NODES = Step("page nodes", reads=PAGE_IDS, key="id", reduce=number_names, writes=[NODES])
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


def number_graph(run: Run) -> Generator[Step, Counters, int]:
    """Fill NODES and EDGES, and return the number of their blocks.

    The nodes are the pages or, given links alone, all that they name.
    """
    limit = run.settings(EngineSettings).partition_bytes
    partitions = power_of_two((run.size(LINKS) + PAGE_BYTES * run.rows(ADDRESSES)) / limit)
    yield (PAGE_NODES if run.has(ADDRESSES) else LINK_NODES).using(partitions, stride=partitions)
    if run.rows(LINKS):
        yield TARGETS.using(partitions)
        yield SOURCES.using(partitions)
        run.bind(HALF_EDGES, [])
    # Numbers take a fraction of the room of names, so fewer tasks can hold them.
    blocks = min(partitions, power_of_two(run.partitions_for(NODES, EDGES)))
    for table in (NODES, EDGES):
        parts = run.parts(table)
        run.bind(table, [part._replace(partition=part.partition % blocks) for part in parts])
    return blocks


def power_of_two(at_least: float) -> int:
    return 1 << ceil(log2(max(at_least, 1)))
