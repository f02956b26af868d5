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


def base_rank(damping: float, dangling_rank: float, landings: int) -> float:
    """What each page that jumps land on gets: of the random ones, and of those from dead ends."""
    return (1 - damping + damping * dangling_rank) / landings


def pagerank(
    graph: Graph,
    damping: float,
    tolerance: float,
    max_iterations: int,
    threads: int = 1,
    chosen: Array | None = None,
) -> Ranking:
    """Jumps land on any node or, to personalise the ranks, on some distinct chosen ones."""
    node_count = len(graph.out_degree)
    if not node_count:
        return Ranking(np.empty(0), 0, 0.0)
    landings = slice(None) if chosen is None else chosen
    # Memory traffic sets the speed, so a rank is kept only as the share that each link gets of it.
    divisors, is_dead_end = np.maximum(graph.out_degree, 1), graph.out_degree[landings] == 0
    shares, next_shares = np.zeros(node_count), np.empty(node_count)
    shares[landings] = 1 / len(is_dead_end) / divisors[landings]
    dangling = float(np.mean(is_dead_end))
    cuts = np.searchsorted(graph.starts, np.arange(BLOCK_EDGES, len(graph.sources), BLOCK_EDGES))
    blocks = list(pairwise([0, *cuts.tolist(), node_count]))
    iterations, change = 0, np.inf
    with ThreadPoolExecutor(threads) as pool:
        while change >= tolerance and iterations < max_iterations:
            base = base_rank(damping, dangling, len(is_dead_end))
            arrays = (graph.starts, graph.sources, graph.out_degree, shares, next_shares)
            pull = partial(_pull, *arrays, base if chosen is None else 0.0, damping)
            change, dangling = map(sum, zip(*pool.map(pull, blocks), strict=True))
            if chosen is not None:
                next_shares[chosen] += base / divisors[chosen]
                change = float((np.abs(next_shares - shares) * divisors).sum())
                dangling += base * float(is_dead_end.sum())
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
