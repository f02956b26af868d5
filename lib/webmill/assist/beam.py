"""NaviPlan's search: backward from the goal, putting before a plan a page that it needs."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from webmill.assist.operators import Operator, Weights

BEAM = 5
GOAL_WEIGHT = 10.0
WORD_COST, PAGE_COST = 0.25, 0.1  # of an open word, besides its weight; of reading one more page
DISCOUNT = 0.5  # what a prerequisite assumes matters less than what it explains


class Node(NamedTuple):
    pages: tuple[int, ...]
    """In the order of reading."""
    open: Weights
    """The terms that the goal or a page needs, and that no page before it teaches."""

    @property
    def order(self) -> tuple[float, tuple[int, ...]]:
        cost = sum(self.open.values()) + WORD_COST * len(self.open) + PAGE_COST * len(self.pages)
        return round(cost, 9), self.pages


Expand = Callable[[Sequence[Node]], Iterable[Mapping[int, Operator]]]
"""Gives, for each of some nodes, the pages that might come before it."""


def explained(node: Node, operator: Operator) -> list[str]:
    """The last page is the best on the goal, so it need only have the goal's words."""
    teaches = operator.effects.__contains__ if node.pages else operator.mentions
    return list(filter(teaches, node.open))


def prepend(node: Node, page: int, operator: Operator, known: Container[str]) -> Node:
    met = explained(node, operator)
    still = {term: weight for term, weight in node.open.items() if term not in met}
    gained, greatest = sum(map(node.open.__getitem__, met)), max([1, *operator.conditions.values()])
    scale = DISCOUNT * min(gained / greatest, 1) if node.pages else 1
    for term, weight in operator.conditions.items():
        if term not in known:
            still[term] = max(still.get(term, 0), scale * weight)
    return Node((page, *node.pages), still)


def search_backward(goal: Iterable[str], known: Container[str], depth: int, expand: Expand) -> Node:
    """The plan that leaves the least weight open. It has no pages only if none was offered."""
    beam = [start := Node((), dict.fromkeys(goal, GOAL_WEIGHT))]
    found: list[Node] = []
    for _ in range(depth):
        children = [
            prepend(node, page, operator, known)
            for node, offered in zip(beam, expand(beam), strict=True)
            for page, operator in offered.items()
            if page not in node.pages and (explained(node, operator) or not node.pages)
        ]
        distinct = {frozenset(n.pages): n for n in sorted(children, key=lambda n: n.order)[::-1]}
        beam = sorted(distinct.values(), key=lambda node: node.order)[:BEAM]
        found += beam
        if not (beam and beam[0].open):
            break
    return min(found, key=lambda node: node.order, default=start)
