"""HITS, the bow-tie and sites."""

import igraph
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmill.graph.bowtie import parts_of
from webmill.graph.hits import around, hits
from webmill.graph.matrix import link_matrix
from webmill.graph.sites import split_addresses
from webmill.table import STRING


def matrix(pairs, count):
    return link_matrix(*np.array(pairs, int).reshape(-1, 2).T, count)


def test_hits_of_three_pages_and_of_none():
    authorities, hubs, have_settled = hits(matrix([(0, 1), (0, 2), (1, 2)], 3), 100)
    assert authorities == pytest.approx([0, 0.5257, 0.8507], abs=1e-4)
    assert hubs == pytest.approx([0.8507, 0.5257, 0], abs=1e-4)
    assert have_settled
    assert [scores.tolist() for scores in hits(matrix([], 2), 100)[:2]] == [[0, 0], [0, 0]]


def test_hits_are_the_first_singular_vectors():
    links = matrix(np.random.default_rng(0).integers(50, size=(300, 2)), 50)
    left, _, right = np.linalg.svd(links.toarray())
    authorities, hubs, _ = hits(links, 1000)
    assert authorities == pytest.approx(np.abs(right[0]), abs=1e-8)
    assert hubs == pytest.approx(np.abs(left[:, 0]), abs=1e-8)
    assert not hits(links, 2).have_settled


def test_a_query_takes_few_citers_and_no_links_that_navigate():
    links = matrix([(0, 1), (1, 70), *((page, 0) for page in range(2, 70))], 71)
    pages, among = around(links, np.array([0, 2]), np.zeros(71))
    assert (pages.tolist(), among.nonzero()) == (list(range(52)), ([2], [0]))
    assert around(links, np.array([0]), np.arange(71) == 5)[1].nonzero() == ([5], [0])


@given(st.lists(st.tuples(st.integers(0, 13), st.integers(0, 13)), max_size=25))
def test_the_bowtie_follows_its_definition(pairs):
    graph = igraph.Graph(14, pairs, directed=True)
    core = min(graph.connected_components(), key=lambda pages: (-len(pages), min(pages)))

    def reached(pages, way):
        return {other for page in pages for other in graph.subcomponent(page, way)}

    into, out = reached(core, "in") - {*core}, reached(core, "out") - {*core}
    parts = {"core": core, "in": into, "out": out}
    parts |= {"tubes": reached(into, "out") & reached(out, "in")}
    parts |= {"tendrils": reached(core, "all"), "disconnected": range(14)}
    expected = [next(name for name in parts if page in parts[name]) for page in range(14)]
    assert parts_of(matrix(pairs, 14)).to_pylist() == expected


def test_each_part_of_the_bowtie():
    pairs = [(0, 1), (1, 0), (2, 0), (1, 3), (2, 4), (4, 3), (2, 5), (6, 3)]
    parts = ["core", "core", "in", "out", "tubes", "tendrils", "tendrils", "disconnected"]
    assert parts_of(matrix(pairs, 8)).to_pylist() == parts


@pytest.mark.parametrize(
    ("address", "depth", "site", "path"),
    [
        ("https://a.test:81/x/y.html?z=/", 0, "a.test:81", "x/y.html?z=/"),
        ("http://a.test/x/y/z", 1, "a.test/x", "y/z"),
        ("http://a.test/x?to=/y/", 2, "a.test", "x?to=/y/"),
        ("http://a.test", 1, "a.test", ""),
        ("notes/\nmill.txt", 0, "(local)", "notes/\nmill.txt"),
        ("notes/mill.txt", 1, "(local)/notes", "mill.txt"),
    ],
)
def test_sites(address, depth, site, path):
    found = split_addresses(pa.array([address], STRING), depth)
    assert [column[0].as_py() for column in found] == [site, path]
