"""PageRank of a graph that fits in memory.

A small graph gets plain power iteration, which gives pages in like places the very same rank. So
does a run without a tolerance, whose result is defined by its iterations. Any other is *eager*, and
takes about half the time on a graph of sites:

- A node takes the new ranks of those before it in its block (Gauss-Seidel).
- Nodes without links are left to one further sweep. Their rank would only jump, so the others'
  ranks have the same proportions if it jumps at once.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from webmill.graph.in_links import Graph
from webmill.kernel import Array, kernel, prefetch, signed, unsigned

# Threads take blocks of about this many edges. Sums run block by block, in one order, so the
# result does not depend on the threads.
BLOCK_EDGES = 1 << 21
LOOK_AHEAD = 64  # edges; their sources' shares arrive from memory meanwhile


class Ranking(NamedTuple):
    ranks: Array
    iterations: int
    change: float
    """The total change of the last iteration."""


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
    is_landing = np.zeros(node_count, bool)
    is_landing[slice(None) if chosen is None else chosen] = True
    has_links = graph.out_degree > 0
    is_large = len(graph.sources) > BLOCK_EDGES
    is_eager = bool(tolerance and is_large and (has_links & is_landing).any())
    is_iterated = has_links if is_eager else np.ones(node_count, bool)
    landings = np.count_nonzero(is_landing & is_iterated)
    passing = graph.links_to(is_iterated)

    # A rank is kept only as the share that each link gets of it, in two rows that take turns.
    divisors, shares = np.maximum(graph.out_degree, 1), np.empty((2, node_count))
    np.divide(is_landing, divisors, out=shares[0])
    shares[0] /= landings
    jumping = 1 - damping * float((shares[0] * passing).sum())
    arrays = graph.starts, graph.sources, graph.out_degree, passing, is_landing, shares.ravel()
    with ThreadPoolExecutor(threads) as pool:

        def sweep(blocks: list[Array], number: int, jumping: float) -> tuple[float, float]:
            pull = partial(_pull, *arrays, number % 2, is_eager, jumping / landings, damping)
            changes, jumps = zip(*pool.map(pull, blocks), strict=True)
            return sum(changes), sum(jumps)

        blocks, iterations, change = graph.blocks(is_iterated, BLOCK_EDGES), 0, np.inf
        while change >= tolerance and iterations < max_iterations:
            change, jumping = sweep(blocks, iterations, jumping)
            iterations += 1
        if is_eager:
            sweep(graph.blocks(np.ones(node_count, bool), BLOCK_EDGES), iterations, jumping)
    ranks = shares[(iterations + is_eager) % 2] * divisors
    return Ranking(ranks / ranks.sum(), iterations, change)


@kernel
def _pull(
    starts: Array,
    sources: Array,
    out_degree: Array,
    passing: Array,
    is_landing: Array,
    shares: Array,
    old_row: int,
    is_eager: bool,
    base: float,
    damping: float,
    block: Array,
) -> tuple[float, float]:
    """Update some ascending nodes. Return their change, and how much of their rank will jump.

    That is all but what follows a node's passing links, which lead to nodes that are iterated.
    """
    old, new = old_row * out_degree.size, (1 - old_row) * out_degree.size
    first, last_edge, step = signed(block[0]), unsigned(sources.size - 1), (new - old) * is_eager
    change = jumping = 0.0
    for node in block:
        received = 0.0
        for edge in range(unsigned(starts[node]), unsigned(starts[node + unsigned(1)])):
            coming = sources[min(edge + unsigned(LOOK_AHEAD), last_edge)]
            prefetch(signed(shares.ctypes.data) + 8 * (old + coming))
            source = signed(sources[edge])
            # All ones if first <= source < node. A branch here would double the time.
            is_new = ((source - node) ^ (source - first)) >> 63
            received += shares[unsigned(old + source + (step & is_new))]
        rank, divisor = base * is_landing[node] + damping * received, max(out_degree[node], 1)
        share = rank * (1 / divisor)  # so the division need not wait for the rank
        shares[unsigned(new + node)] = share
        change += abs(rank - shares[unsigned(old + node)] * divisor)
        jumping += rank - damping * share * passing[node]
    return change, jumping
