"""NaviPlan's search: backward from the goal, putting before a plan a page that it needs."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import combinations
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
    def heaviest(self) -> list[str]:
        return sorted(self.open, key=lambda term: (-self.open[term], term))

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


def search_backward(start: Node, known: Container[str], depth: int, expand: Expand) -> Node:
    """The plan that leaves the least weight open. It has no pages only if none was offered."""
    beam, found = [start], list[Node]()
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


def shortened(
    plan: Node, start: Node, known: Container[str], operators: Mapping[int, Operator]
) -> Node:
    """Drop each page whose work a later one would do if it were read in its place."""
    shorter = []
    for dropped, moved in combinations(plan.pages[:-1], 2):
        node = start
        for page in reversed([moved if p == dropped else p for p in plan.pages if p != moved]):
            node = prepend(node, page, operators[page], known)
        if node.open.keys() <= plan.open.keys():
            shorter.append(node)
    if not shorter:
        return plan
    return shortened(min(shorter, key=lambda node: node.order), start, known, operators)
