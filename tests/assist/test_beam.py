"""The backward search, on operators that are given."""

import pyarrow as pa

from webmill.assist.beam import Node, search_backward, shortened
from webmill.assist.operators import Operator

START = Node((), {"x": 10})


def page(assumes, teaches):
    conditions, effects = dict.fromkeys(assumes, 1), dict.fromkeys(teaches, 1)
    return Operator(conditions, effects, {}, {}, {}, 1, pa.array(list(teaches)), None)


def test_the_worked_example():
    pages = {1: page("y", "x"), 2: page("z", "y")}
    found = search_backward(START, {"z"}, 4, lambda nodes: [pages] * len(nodes))
    assert found == ((2, 1), {})


def test_a_word_is_not_explained_twice():
    pages = {1: page("", "a"), 2: page("a", "b"), 3: page("", "ac"), 4: page("abc", "x")}
    plan = Node((1, 2, 3, 4), {})
    assert shortened(plan, START, (), pages) == ((3, 2, 4), {})
    pages[3] = page("b", "ac")  # which can then no longer come first
    assert shortened(plan, START, (), pages) == plan
