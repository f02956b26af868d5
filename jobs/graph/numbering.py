"""Steps that turn links between names into edges between numbers.

Each task numbers the names in one group of the links by itself. So only its distinct names are
shuffled, to learn their nodes' numbers, and the links stay where they are until they are numbers.

Nodes are spread over partitions by hash. That in row r of partition p, out of n, has the number
r * n + p, so a shuffle by number reaches the partition that holds it. If m divides n, the same
goes for m blocks, each made of the partitions with one remainder.
"""

from collections.abc import Generator
from dataclasses import replace
from math import ceil, log2

import numpy as np
import pyarrow as pa

from webmill.arrays import numbers, offsets_of
from webmill.dictionary import Dictionary
from webmill.engine import STRING, Counters, Run, Step, Table, Task
from webmill.engine.settings import EngineSettings
from webmill.graph.edges import NO_NODE, looked_up, simple_edges
from webmill.graph.tables import LINKS
from webmill.index.tables import ADDRESSES
from webmill.table import Rows

ENDS, PAGE_IDS = LINKS.only("source", "target"), ADDRESSES.only("id")
NUMBER = pa.uint32()
NODES = Table("nodes", {"id": STRING, "number": NUMBER}, scratch=True)
EDGES = Table("edges", {"source": NUMBER, "target": NUMBER}, scratch=True)
"""Distinct, without self-links, in the block of their source, and in the order of their targets."""

GROUPS = replace(ENDS, name="grouped_links", scratch=True)
NAMES = Table("link_names", {"id": STRING, "code": pa.int64()}, scratch=True)
"""The name that group g, out of n, calls r has the code r * n + g."""
NUMBERED = Table("numbered_names", {"code": pa.int64(), "number": NUMBER}, scratch=True)
PAGES = replace(PAGE_IDS, name="placed_pages", scratch=True)

PAGE_BYTES = 128  # of an id and its number; a page without links takes room too
PARTITIONS_IN_GROUP = 4  # larger groups repeat fewer names


def code_links(links: pa.Table, task: Task) -> Rows:
    names, links = Dictionary(), links.drop_null()
    task.emit(EDGES, {end: names.add(links[end]).view(np.uint32) for end in EDGES.columns})
    codes = np.arange(len(names.strings)) * task.params["groups"] + task.partition
    return {"id": names.strings, "code": codes}


def number_names(names: pa.Table, task: Task) -> Rows:
    """The nodes are the pages or, given links alone, all that they name."""
    known = Dictionary()
    known.add(task.read(PAGES)["id"].drop_null().sort())
    pages, rows = len(known.strings), known.add(names["id"])
    nodes = known.strings[:pages] if task.params["has_pages"] else known.strings
    node_numbers = np.arange(len(nodes), dtype=np.uint32) * task.params["stride"] + task.partition
    task.emit(NODES, {"id": nodes, "number": node_numbers})
    found = np.append(node_numbers, NO_NODE).take(rows, mode="clip")
    return {"code": names["code"], "number": found}


def number_links(names: pa.Table, task: Task) -> Rows:
    nodes, coded = np.empty(len(names), np.uint32), task.read(EDGES)
    nodes[numbers(names["code"]) // task.params["groups"]] = numbers(names["number"])
    return {end: looked_up(nodes, coded[end]) for end in EDGES.columns}


def merge_edges(edges: pa.Table, task: Task) -> Rows:
    return simple_edges(edges)


# Some steps "write" what they have used up, which empties it.
CODE = Step("code", reads=GROUPS, reduce=code_links, writes=[NAMES, EDGES, GROUPS])
PLACE = Step("place pages", reads=PAGE_IDS, key="id", writes=[PAGES])
NAME = Step(
    "number names",
    reads=NAMES,
    key="id",
    reduce=number_names,
    aligned=[PAGES],
    writes=[NUMBERED, NODES, NAMES, PAGES],
)
LINK = Step(
    "number links", reads=NUMBERED, key="code", reduce=number_links, aligned=[EDGES], writes=[EDGES]
)
MERGE = Step("merge", reads=EDGES, key="source", reduce=merge_edges, writes=[EDGES])
GATHER = replace(MERGE, name="gather", key=None, partitions=1)
STEPS = (CODE, PLACE, NAME, LINK, MERGE, GATHER)


def number_graph(run: Run) -> Generator[Step, Counters, int]:
    """Fill NODES and EDGES, and return the number of their blocks."""
    groups, limit = group_links(run), run.settings(EngineSettings).partition_bytes
    yield CODE.using(groups=groups)
    size = max(run.size(NAMES) + PAGE_BYTES * run.rows(ADDRESSES), run.size(EDGES))
    partitions = power_of_two(size / limit)
    if run.has(ADDRESSES):
        yield PLACE.using(partitions)
    yield NAME.using(partitions, stride=partitions, has_pages=run.has(ADDRESSES))
    yield LINK.using(groups, groups=groups)
    # Numbers take a fraction of the room of names, so fewer tasks can hold them.
    needed = 1 if fits_one_task(run) else run.partitions_for(NODES, EDGES)
    blocks = min(power_of_two(needed), partitions)
    yield MERGE.using(blocks) if blocks > 1 else GATHER
    run.bind(NODES, [part._replace(partition=part.partition % blocks) for part in run.parts(NODES)])
    return blocks


def group_links(run: Run) -> int:
    """Fill GROUPS with runs of the links' parts, and return their number."""
    partitions, parts = run.partitions_for(LINKS), run.parts(LINKS)
    # An even number keeps two cores busy.
    groups = 2 * ceil(partitions / PARTITIONS_IN_GROUP / 2) if partitions > 1 else 1
    before = offsets_of([part.size for part in parts]).tolist()
    places = (size * groups // (before[-1] + 1) for size in before)
    run.bind(GROUPS, [part._replace(partition=at) for part, at in zip(parts, places, strict=False)])
    return groups


def fits_one_task(run: Run) -> bool:
    engine = run.settings(EngineSettings)
    return run.size(NODES) + run.size(EDGES) <= min(engine.task_bytes, engine.shared_bytes)


def power_of_two(at_least: float) -> int:
    return 1 << ceil(log2(max(at_least, 1)))
