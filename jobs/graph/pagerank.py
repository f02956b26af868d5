"""PageRank: inside one task if the edges fit, and otherwise a block of pages in each task."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from webmill.arrays import numbers, offsets_of
from webmill.engine import Counters, Job, Plan, Run, Step, Table, Task
from webmill.graph.pagerank import Graph, base_rank, pagerank
from webmill.graph.settings import PageRankSettings
from webmill.graph.tables import LINKS, RANKS
from webmill.index.tables import SEGMENTS

from . import numbering
from .numbering import EDGES, NODES, PAGE_IDS

NODE_RANKS = replace(RANKS, name="node_ranks", scratch=True)
FLOWS = Table("flows", {"target": pa.int64(), "rank": pa.float64()}, scratch=True)
UNIT = 1 << 60  # counters are integers, so they carry sums of rank in these parts of 1


def rank_all(nodes: pa.Table, task: Task) -> dict[str, object]:
    settings, sizes = task.settings(PageRankSettings), task.params["node_counts"]
    firsts = offsets_of(sizes).astype(np.uint32)
    sources, targets = [np.empty(0, np.uint32)], [np.empty(0, np.uint32)]
    for block, edges in zip(task.params["edge_blocks"], task.read_each(EDGES), strict=True):
        target_rows, target_blocks = np.divmod(
            numbers(edges["target"]).astype(np.uint32), len(sizes)
        )
        sources.append(firsts[block] + numbers(edges["source_row"]).view(np.uint32))
        targets.append(firsts[target_blocks] + target_rows)
    graph = Graph.from_edges(np.concatenate(sources), np.concatenate(targets), len(nodes))
    ranking = pagerank(graph, **settings.model_dump(), threads=task.threads)
    task.count("iterations", ranking.iterations)
    task.count("_change", int(ranking.change * UNIT))
    return {"id": nodes["id"], "pagerank": ranking.ranks}


def rank_block(flows: pa.Table, task: Task) -> dict[str, object]:
    """Take in what flowed to this block's pages, and send their new ranks along their links."""
    ids, edges, earlier = task.read(NODES)["id"], task.read(EDGES), task.read(NODE_RANKS)
    rows = numbers(flows["target"]) // task.params["blocks"]
    received = np.bincount(rows, numbers(flows["rank"]), len(ids))
    ranks = task.params["base"] + task.settings(PageRankSettings).damping * received
    if len(earlier):
        task.count("_change", int(np.abs(ranks - numbers(earlier["pagerank"])).sum() * UNIT))
        task.count("iterations", task.partition == task.params["first_block"])

    sources = numbers(edges["source_row"])
    out_degree = np.bincount(sources, minlength=len(ids))
    task.count("_dangling", int(ranks[out_degree == 0].sum() * UNIT))
    shares = pa.table({"target": edges["target"], "rank": ranks[sources] / out_degree[sources]})
    totals = shares.group_by("target", use_threads=False).aggregate([("rank", "sum")])
    task.emit(FLOWS, totals.rename_columns(["target", "rank"]))
    return {"id": ids, "pagerank": ranks}


def in_id_order(ranks: pa.Table, task: Task) -> pa.Table:
    return ranks.sort_by("id")


RANK_ALL = Step(
    "all", reads=NODES, partitions=1, reduce=rank_all, shared=[EDGES], writes=[NODE_RANKS]
)
RANK_BLOCKS = Step(
    "blocks",
    reads=FLOWS,
    key="target",
    reduce=rank_block,
    aligned=[NODES, EDGES, NODE_RANKS],
    writes=[NODE_RANKS, FLOWS],
)
STORE = Step("store", reads=NODE_RANKS, reduce=in_id_order, writes=[RANKS])
ALIGN = replace(STORE, name="align", key="id", ranges=SEGMENTS)


def plan(run: Run) -> Plan:
    settings, blocks = run.settings(PageRankSettings), run.partitions_for(LINKS)
    if run.has(PAGE_IDS):  # a page without links still takes room
        blocks = max(blocks, run.rows(PAGE_IDS) // 4_000_000)
    yield from numbering.number_graph(run, blocks)
    if run.fits_one_task(EDGES):
        sizes = {part.partition: part.rows for part in run.parts(NODES)}
        last = yield RANK_ALL.using(
            node_counts=[sizes.get(block, 0) for block in range(blocks)],
            edge_blocks=[part.partition for part in run.parts(EDGES)],
        )
    else:
        last = yield from iterate_blocks(run, blocks, settings)
    if settings.tolerance and (change := last["_change"] / UNIT) >= settings.tolerance:
        run.note(f"stopped at pagerank.max_iterations, with ranks still changing by {change:.1e}")
    yield ALIGN if run.has(SEGMENTS) else STORE


def iterate_blocks(
    run: Run, blocks: int, settings: PageRankSettings
) -> Generator[Step, Counters, Counters]:
    node_count = run.rows(NODES)
    fixed = {"blocks": blocks, "first_block": run.parts(NODES)[0].partition}
    last = yield RANK_BLOCKS.using(blocks, base=1 / node_count, **fixed)
    for _ in range(settings.max_iterations):
        base = base_rank(settings.damping, last["_dangling"] / UNIT, node_count)
        last = yield RANK_BLOCKS.using(blocks, base=base, **fixed)
        if last["_change"] / UNIT < settings.tolerance:
            break
    return last


JOB = Job(
    *numbering.STEPS,
    RANK_ALL,
    RANK_BLOCKS,
    STORE,
    ALIGN,
    plan=plan,
    needs=["links"],
    reads=[numbering.ENDS, PAGE_IDS],
)
