"""PageRank: inside one task if the graph fits, and otherwise a block of pages in each task."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from webmill.arrays import numbers
from webmill.engine import Counters, Job, Plan, Run, Step, Table, Task
from webmill.graph.edges import NodeRows, are_first
from webmill.graph.in_links import Graph
from webmill.graph.pagerank import pagerank
from webmill.graph.settings import PageRankSettings
from webmill.graph.tables import RANKS
from webmill.index.tables import SEGMENTS

from . import numbering, viewpoint
from .numbering import EDGES, NODES, NUMBER
from .viewpoint import CHOSEN
from .whole import INPUTS, check_size

NODE_RANKS = replace(RANKS, name="node_ranks", scratch=True)
NODE_NUMBERS = NODES.only("number")
BLOCK_RANKS = Table("block_ranks", {"pagerank": pa.float64()}, scratch=True)
"""Row for row beside the nodes."""
FLOWS = Table("flows", {"target": NUMBER, "rank": pa.float64()}, scratch=True)
UNIT = 1 << 60  # counters are integers, so they carry sums of rank in these parts of 1


def rank_all(nodes: pa.Table, task: Task) -> dict[str, object]:
    # In the order of their numbers, the pages of a site lie close together.
    rows_of = NodeRows(np.sort(numbers(nodes["number"])))
    ends = map(rows_of, task.read(EDGES).columns)
    graph = Graph.from_edges(next(ends), next(ends), len(nodes))
    settings = task.settings(PageRankSettings)
    chosen = rows_of(task.read(CHOSEN)["number"]) if settings.personalise else None
    ranking = pagerank(graph, **settings.iteration, threads=task.threads, chosen=chosen)
    task.count("iterations", ranking.iterations)
    task.count("_change", int(ranking.change * UNIT))
    return {"id": nodes["id"], "pagerank": ranking.ranks[rows_of(nodes["number"])]}


def rank_block(flows: pa.Table, task: Task) -> dict[str, object]:
    """Take in what flowed to this block's pages, and send their new ranks along their links."""
    nodes, settings = numbers(task.read(NODE_NUMBERS)["number"]), task.settings(PageRankSettings)
    rows_of = NodeRows(nodes, task.params["blocks"])
    received = np.bincount(rows_of(flows["target"]), numbers(flows["rank"]), len(nodes))
    ranks = settings.damping * received
    landings = rows_of(task.read(CHOSEN)["number"]) if settings.personalise else slice(None)
    ranks[landings] += task.params["base"]
    if len(earlier := task.read(BLOCK_RANKS)):
        task.count("_change", int(np.abs(ranks - numbers(earlier["pagerank"])).sum() * UNIT))
        task.count("iterations", task.partition == task.params["first_block"])

    edges = task.read(EDGES)
    sources, targets = rows_of(edges["source"]), numbers(edges["target"])
    out_degree = np.bincount(sources, minlength=len(nodes))
    task.count("_passed_on", int(settings.damping * ranks[out_degree > 0].sum() * UNIT))
    shares, firsts = ranks / np.maximum(out_degree, 1), np.flatnonzero(are_first(targets))
    task.emit(FLOWS, {"target": targets[firsts], "rank": np.add.reduceat(shares[sources], firsts)})
    return {"pagerank": ranks}


def name_ranks(nodes: pa.Table, task: Task) -> dict[str, object]:
    return {"id": nodes["id"], "pagerank": task.read(BLOCK_RANKS)["pagerank"]}


def in_id_order(ranks: pa.Table, task: Task) -> pa.Table:
    return ranks.sort_by("id")


RANK_ALL = Step(
    "all", reads=NODES, partitions=1, reduce=rank_all, shared=[EDGES, CHOSEN], writes=[NODE_RANKS]
)
RANK_BLOCKS = Step(
    "blocks",
    reads=FLOWS,
    key="target",
    reduce=rank_block,
    aligned=[NODE_NUMBERS, EDGES, BLOCK_RANKS, CHOSEN],
    writes=[BLOCK_RANKS, FLOWS],
)
NAME = Step("name", reads=NODES, reduce=name_ranks, aligned=[BLOCK_RANKS], writes=[NODE_RANKS])
STORE = Step("store", reads=NODE_RANKS, writes=[RANKS])
ALIGN = replace(STORE, name="align", key="id", ranges=SEGMENTS, reduce=in_id_order)


def plan(run: Run) -> Plan:
    settings = run.settings(PageRankSettings)
    if settings.without_noise:
        check_size(run)
    blocks = yield from numbering.number_graph(run)
    yield from viewpoint.take_viewpoint(run, blocks, settings)
    if numbering.fits_one_task(run):
        last = yield RANK_ALL
    else:
        last = yield from iterate_blocks(run, blocks, settings)
    if settings.tolerance and (change := last["_change"] / UNIT) >= settings.tolerance:
        run.note(f"stopped at pagerank.max_iterations, with ranks still changing by {change:.1e}")
    yield ALIGN if run.has(SEGMENTS) else STORE


def iterate_blocks(
    run: Run, blocks: int, settings: PageRankSettings
) -> Generator[Step, Counters, Counters]:
    landings = run.rows(CHOSEN) or run.rows(NODES)
    fixed = {"blocks": blocks, "first_block": run.parts(NODES)[0].partition}
    last = yield RANK_BLOCKS.using(blocks, base=1 / landings, **fixed)
    for _ in range(settings.max_iterations):
        base = (1 - last["_passed_on"] / UNIT) / landings  # all the other rank jumps
        last = yield RANK_BLOCKS.using(blocks, base=base, **fixed)
        if last["_change"] / UNIT < settings.tolerance:
            break
    yield NAME
    return last


JOB = Job(
    *numbering.STEPS,
    *viewpoint.STEPS,
    RANK_ALL,
    RANK_BLOCKS,
    NAME,
    STORE,
    ALIGN,
    plan=plan,
    needs=["links"],
    reads=INPUTS,
)
