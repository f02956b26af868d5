from unittest.mock import patch

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmill.graph import pagerank as module
from webmill.graph.in_links import Graph
from webmill.graph.pagerank import pagerank

EDGES = st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)))


def graph_of(edges, node_count):
    return Graph.from_edges(*np.array(list(edges), np.int32).reshape(-1, 2).T, node_count)


def ranks(edges, node_count, threads=1):
    return pagerank(graph_of(edges, node_count), 0.85, 1e-10, 300, threads).ranks


def test_the_worked_example():
    expected = [0.233994, 0.186671, 0.345341, 0.233994]
    assert ranks([(0, 1), (0, 2), (1, 2), (2, 0), (2, 3)], 4) == pytest.approx(expected, abs=1e-6)


@given(EDGES)
def test_equals_igraph(edges):
    expected = igraph.Graph(12, list(edges), directed=True).pagerank()
    assert ranks(edges, 12) == pytest.approx(expected, abs=1e-8)


@given(EDGES, st.sets(st.integers(0, 11), min_size=1), st.sampled_from([0.85, 0.0, 0.95]))
def test_eager_iteration_equals_igraph_from_any_viewpoint(edges, chosen, damping):
    expected = igraph.Graph(12, list(edges), directed=True).personalized_pagerank(
        damping=damping, reset_vertices=list(chosen)
    )
    with patch.object(module, "BLOCK_EDGES", 4):
        found = pagerank(graph_of(edges, 12), damping, 1e-10, 900, chosen=np.array(list(chosen)))
    assert found.ranks == pytest.approx(expected, abs=1e-8)


def test_eager_iteration_takes_fewer_steps_but_leaves_a_fixed_number_alone(monkeypatch):
    graph = graph_of([*((page, (page + 1) % 1000) for page in range(1000)), (0, 500)], 1000)
    fixed, plain = pagerank(graph, 0.85, 0, 5), pagerank(graph, 0.85, 1e-8, 200)
    monkeypatch.setattr(module, "BLOCK_EDGES", 100)
    assert pagerank(graph, 0.85, 0, 5).ranks == pytest.approx(fixed.ranks, rel=1e-12)
    assert pagerank(graph, 0.85, 1e-8, 200).iterations < plain.iterations / 2


def test_threads_do_not_change_a_bit(monkeypatch):
    monkeypatch.setattr(module, "BLOCK_EDGES", 100)
    edges = np.unique(np.random.default_rng(3).integers(500, size=(3000, 2)), axis=0)
    assert ranks(edges, 500, threads=3).tolist() == ranks(edges, 500).tolist()


def test_an_edge_outside_the_graph_is_refused():
    with pytest.raises(ValueError, match="below 2"):
        ranks([(0, 2)], 2)
