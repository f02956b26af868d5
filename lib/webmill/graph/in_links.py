"""A graph as the links into each node, which is how PageRank reads it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from webmill.kernel import Array, kernel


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
        starts = starts.astype(np.uint32) if len(sources) < 1 << 32 else starts
        return cls(starts, ordered, out_degree)

    def links_to(self, is_wanted: Array) -> Array:
        """How many links each node has to the wanted ones."""
        return _links_to(is_wanted, self.starts, self.sources, self.out_degree)

    def blocks(self, is_wanted: Array, size: int) -> list[Array]:
        """The wanted nodes, cut wherever so many edges have passed."""
        nodes = np.arange(len(is_wanted), dtype=np.uint32)[is_wanted]
        edges = np.arange(size, len(self.sources), size, dtype=self.starts.dtype)
        cuts = nodes.searchsorted(self.starts.searchsorted(edges).astype(np.uint32))
        return [block for block in np.split(nodes, cuts) if len(block)]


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
def _links_to(is_wanted: Array, starts: Array, sources: Array, out_degree: Array) -> Array:
    counts = out_degree.copy()
    for node in range(is_wanted.size):
        if not is_wanted[node]:
            for edge in range(starts[node], starts[node + 1]):
                counts[sources[edge]] -= 1
    return counts
