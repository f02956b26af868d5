import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmill.graph import pagerank as module
from webmill.graph.pagerank import Graph, pagerank


def ranks(edges, node_count, threads=1):
    sources, targets = np.array(list(edges), np.int32).reshape(-1, 2).T
    return pagerank(Graph.from_edges(sources, targets, node_count), 0.85, 1e-10, 300, threads).ranks


def test_the_worked_example():
    expected = [0.233994, 0.186671, 0.345341, 0.233994]
    assert ranks([(0, 1), (0, 2), (1, 2), (2, 0), (2, 3)], 4) == pytest.approx(expected, abs=1e-6)


@given(st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11))))
def test_equals_igraph(edges):
    expected = igraph.Graph(12, list(edges), directed=True).pagerank()
    assert ranks(edges, 12) == pytest.approx(expected, abs=1e-8)


def test_threads_do_not_change_a_bit(monkeypatch):
    monkeypatch.setattr(module, "BLOCK_EDGES", 100)
    edges = np.unique(np.random.default_rng(3).integers(500, size=(3000, 2)), axis=0)
    assert ranks(edges, 500, threads=3).tolist() == ranks(edges, 500).tolist()


def test_an_edge_outside_the_graph_is_refused():
    with pytest.raises(ValueError, match="below 2"):
        ranks([(0, 2)], 2)
