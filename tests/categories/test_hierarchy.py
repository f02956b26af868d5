import igraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmill import UsageError, WebmillError
from webmill.categories.hierarchy import Child, Hierarchy, paths_in

GAMES = Hierarchy(["games/chess/openings", "sport/golf"], {"sport/mind": "games/chess"})


def test_a_symbolic_link_gives_a_second_parent():
    assert GAMES.above("games/chess/openings") == {
        "games/chess/openings",
        "games/chess",
        "games",
        "sport",
    }
    assert GAMES.below("sport") == {"sport", "sport/golf", "games/chess", "games/chess/openings"}
    assert GAMES.children("sport") == [
        Child("golf", "sport/golf", False),
        Child("mind", "games/chess", True),
    ]


def test_a_path_is_found_through_links_and_in_any_case():
    assert GAMES.find("/Sport/MIND/openings/") == "games/chess/openings"
    with pytest.raises(UsageError, match="did you mean sport/golf"):
        GAMES.find("sport/gulf")


@pytest.mark.parametrize(
    ("links", "cycle"),
    [
        ({"a/b/up": "a"}, "a -> a/b -> a"),
        ({"a/x": "c", "c/y": "a"}, "a -> c -> a"),
        ({"x": "y", "y": "x"}, "x -> y -> x|y -> x -> y"),
        ({"x": "x/y"}, "x -> x"),
    ],
)
def test_a_cycle_is_named(links, cycle):
    with pytest.raises(WebmillError, match=f"cycle: ({cycle});"):
        Hierarchy(["a/b"], links)


PATHS = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map("/".join)


@given(st.lists(PATHS, min_size=1, max_size=6), st.lists(st.tuples(PATHS, PATHS), max_size=3))
def test_ancestors_and_cycles_are_those_of_the_graph(paths, pairs):
    written = [*paths, *(end for pair in pairs for end in pair)]
    nodes = sorted({path[:size] for path in written for size in range(1, len(path) + 1, 2)})
    graph = igraph.Graph(directed=True)
    graph.add_vertices(nodes)
    graph.add_edges([(node[:-2], node) for node in nodes if "/" in node] + pairs)
    links = {f"{holder}/link{n}": target for n, (holder, target) in enumerate(pairs)}
    if not graph.is_dag():
        with pytest.raises(WebmillError, match="cycle"):
            Hierarchy(paths, links)
        return
    stored = Hierarchy.from_table(Hierarchy(paths, links).as_table())
    assert stored.categories == nodes
    for node in nodes:
        assert stored.above(node) == {nodes[n] for n in graph.subcomponent(node, "in")}
        assert stored.below(node) == {nodes[n] for n in graph.subcomponent(node, "out")}


@pytest.mark.parametrize("cell", [" a / b ;c", "/a//b/|c|", '["a/b", "c", null]', ["a/b", "c"]])
def test_a_cell_may_hold_several_paths(cell):
    assert paths_in(cell) == ["a/b", "c"]
