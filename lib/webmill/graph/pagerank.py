"""PageRank by power iteration, for a graph that fits in memory."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from webmill.kernel import Array, kernel

# Threads take blocks of about this many edges. Sums run block by block, in one order, so the
# result does not depend on the threads.
BLOCK_EDGES = 1 << 21


@dataclass(frozen=True)
class Graph:
    """Node v is linked from sources[starts[v]:starts[v + 1]]."""

    starts: Array
    sources: Array
    out_degree: Array

    @classmethod
    def from_edges(cls, sources: Array, targets: Array, node_count: int) -> Self:
        """Build from distinct edges between the nodes 0 to node_count - 1."""
        ends = (sources.astype(np.uint32, copy=False), targets.astype(np.uint32, copy=False))
        if len(sources) != len(targets) or any(
            end.max(initial=0) >= max(node_count, 1) for end in ends
        ):
            raise ValueError(f"edges must join nodes below {node_count}")
        starts, ordered, out_degree = _by_target(*ends, node_count)
        return cls(
            starts.astype(np.uint32) if len(sources) < 1 << 32 else starts, ordered, out_degree
        )


class Ranking(NamedTuple):
    ranks: Array
    iterations: int
    change: float
    """The total change of the last iteration."""


def base_rank(damping: float, dangling_rank: float, node_count: int) -> float:
    """What every page gets: the random jumps, and the rank of pages that link nowhere."""
    return (1 - damping + damping * dangling_rank) / node_count


def pagerank(
    graph: Graph, damping: float, tolerance: float, max_iterations: int, threads: int = 1
) -> Ranking:
    node_count = len(graph.out_degree)
    if not node_count:
        return Ranking(np.empty(0), 0, 0.0)
    # Memory traffic sets the speed, so a rank is kept only as the share that each link gets of it.
    divisors = np.maximum(graph.out_degree, 1)
    shares, next_shares = 1 / node_count / divisors, np.empty(node_count)
    dangling = float(np.mean(graph.out_degree == 0))
    cuts = np.searchsorted(graph.starts, np.arange(BLOCK_EDGES, len(graph.sources), BLOCK_EDGES))
    blocks = list(pairwise([0, *cuts.tolist(), node_count]))
    iterations, change = 0, np.inf
    with ThreadPoolExecutor(threads) as pool:
        while change >= tolerance and iterations < max_iterations:
            base = base_rank(damping, dangling, node_count)
            arrays = (graph.starts, graph.sources, graph.out_degree, shares, next_shares)
            totals = list(pool.map(partial(_pull, *arrays, base, damping), blocks))
            change, dangling = map(sum, zip(*totals, strict=True))
            shares, next_shares = next_shares, shares
            iterations += 1
    return Ranking(shares * divisors, iterations, change)


@kernel
def _by_target(sources: Array, targets: Array, node_count: int) -> tuple[Array, Array, Array]:
    ends, out_degree = np.zeros(node_count + 2, np.int64), np.zeros(node_count, np.int32)
    for edge in range(sources.size):
        ends[targets[edge] + 2] += 1
        out_degree[sources[edge]] += 1
    for node in range(node_count):
        ends[node + 2] += ends[node + 1]
    cursors, ordered = ends[1:], np.empty(sources.size, np.uint32)
    for edge in range(sources.size):
        ordered[np.uint64(cursors[targets[edge]])] = sources[edge]
        cursors[targets[edge]] += 1
    return ends[:-1], ordered, out_degree


@kernel
def _pull(
    starts: Array,
    sources: Array,
    out_degree: Array,
    shares: Array,
    next_shares: Array,
    base: float,
    damping: float,
    block: tuple[int, int],
) -> tuple[float, float]:
    """Update a block of nodes. Return their total change, and the rank of the dangling ones."""
    change = dangling = 0.0
    for node in range(np.uint64(block[0]), np.uint64(block[1])):
        received = 0.0
        for edge in range(np.uint64(starts[node]), np.uint64(starts[node + np.uint64(1)])):
            received += shares[sources[edge]]
        rank, divisor = base + damping * received, max(out_degree[node], 1)
        change += abs(rank - shares[node] * divisor)
        dangling += rank * (out_degree[node] == 0)
        next_shares[node] = rank / divisor
    return change, dangling
