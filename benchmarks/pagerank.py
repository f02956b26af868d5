"""PageRank of 20 million edges, in process, against igraph."""

from collections.abc import Iterator

import igraph
import numpy as np

from benchmarks import graphs
from benchmarks.measure import CORES, race
from benchmarks.report import Row, check, versioned
from webmill.graph.in_links import Graph
from webmill.graph.pagerank import pagerank

EDGES = 20_000_000
DAMPING = 0.85
MAX_ERROR = 1e-7


def compare(repeats: int) -> Iterator[Row]:
    webmill_ranks(Graph.from_edges(*graphs.power_law(EDGES // 100)))  # loads the compiled kernels
    yield from compare_on("a power-law graph", graphs.power_law(EDGES), repeats)
    yield from compare_on("joined copies of a real site", graphs.joined_sites(EDGES), repeats)


def compare_on(name: str, edges: graphs.Edges, repeats: int) -> Iterator[Row]:
    builders = {
        "igraph, building": lambda: igraph_graph(edges),
        "webmill, building": lambda: Graph.from_edges(*edges),
    }
    their_graph, our_graph = race(builders, repeats).values()
    rankers = {
        # ARPACK, the other solver, takes over four times as long.
        "igraph": lambda: their_graph.result.pagerank(damping=DAMPING, implementation="prpack"),
        "webmill": lambda: webmill_ranks(our_graph.result),
    }
    theirs, ours = race(rankers, repeats).values()
    error = np.abs(np.array(theirs.result) - ours.result).sum()
    check(error < MAX_ERROR, f"the L1 error against igraph is {error:.1e}")

    peer = versioned("igraph")
    work = f"PageRank of {name} ({len(edges.sources) / 1e6:.1f} million edges)"
    yield Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=3)
    work = "the same, with building the graph"
    yield Row(work, peer, their_graph.seconds + theirs.seconds, our_graph.seconds + ours.seconds)


def igraph_graph(edges: graphs.Edges) -> igraph.Graph:
    # igraph reads Python pairs in about half the time of a NumPy matrix.
    pairs = zip(edges.sources.tolist(), edges.targets.tolist(), strict=True)
    return igraph.Graph(edges.node_count, pairs, directed=True)


def webmill_ranks(graph: Graph) -> np.ndarray:
    return pagerank(graph, damping=DAMPING, tolerance=1e-8, max_iterations=200, threads=CORES).ranks
