"""Plan what to read: search offers the pages, and the beam chooses among them."""

from collections.abc import Mapping, Sequence

from webmill.assist import beam
from webmill.assist.account import account_of
from webmill.assist.beam import Node
from webmill.assist.goal import best_pages, goal_of
from webmill.assist.operators import Operator, Operators
from webmill.assist.plans import ReadingPlan
from webmill.assist.worth import MOST_APTNESS, aptness, closeness, subject
from webmill.errors import UsageError
from webmill.search.searcher import Searcher

MAX_DEPTH = 10
FIRST_HITS, WORD_HITS = 3, 4
SCORE_POWER = 8  # BM25 saturates, so a small lead in score says much
WORDS_TRIED = 3  # of each node's open words
NEAR_BEST = 0.8  # a page that is this nearly the best on a word may win by needing less
LEAST_WORTH = 0.05  # a page of less has the word in passing, or in another sense
MOST_LIKENESS = 0.85  # a page of more is a copy


class Planner:
    """The search for one plan."""

    def __init__(
        self, searcher: Searcher, operators: Operators, concept: str, known: Sequence[str]
    ) -> None:
        self._searcher, self._operators = searcher, operators
        self._goal = goal_of(searcher, concept, known)
        self._offers: dict[str, dict[int, float]] = {}

    def best(self, depth: int) -> ReadingPlan:
        if not 1 <= depth <= MAX_DEPTH:
            raise UsageError(f"the depth must be from 1 to {MAX_DEPTH}, not {depth}")
        start, known = self._goal.start, self._goal.known
        found = beam.search_backward(start, known, depth, self._expand)
        return self.along(
            beam.shortened(found, start, known, self._operators.of(found.pages)).pages
        )

    def along(self, pages: Sequence[int]) -> ReadingPlan:
        return account_of(pages, self._goal, self._operators.of(pages), self._searcher.index)

    def _expand(self, nodes: Sequence[Node]) -> list[dict[int, Operator]]:
        if not nodes[0].pages:
            return [self._on_the_goal()]
        new = sorted({query for node in nodes for query in self._queries(node)} - {*self._offers})
        self._offers |= zip(new, best_pages(self._searcher, new, WORD_HITS), strict=True)
        offered = [self._offered(node) for node in nodes]
        self._operators.of([page for pages in offered for page in pages])  # quicker all at once
        return list(map(self._prerequisites, nodes, offered))

    def _offered(self, node: Node) -> list[int]:
        """The hits for its open words, and the pages on them that its own pages link to."""
        hits = [page for query in self._queries(node) for page in self._offers[query]]
        needers = self._operators.of(node.pages).values()
        linked = (needer.referred.get(term, []) for needer in needers for term in node.open)
        return hits + [page for pages in linked for page in pages[:WORD_HITS]]

    def _prerequisites(self, node: Node, pages: list[int]) -> dict[int, Operator]:
        """For each open word, the pages that explain it best in the sense in which it is needed."""
        later = list(self._operators.of(node.pages).values())
        offered = {
            page: operator
            for page, operator in self._operators.of(pages).items()
            if beam.explained(node, operator)
            and self._goal.words.keys().isdisjoint(operator.conditions)
            and max(map(operator.likeness, later)) <= MOST_LIKENESS
        }
        chosen: dict[int, Operator] = {}
        for term in node.open:
            needers = [other for other in later if term in other.conditions]
            worth = {
                page: subject(term, operator) * closeness(term, page, operator, needers, later[-1])
                for page, operator in offered.items()
                if term in operator.effects
            }
            chosen |= {page: offered[page] for page in _near_best(worth, LEAST_WORTH)}
        return chosen

    def _on_the_goal(self) -> dict[int, Operator]:
        """A good page scores well and is apt. Hits that cannot catch up go unread."""
        powers = {page: score**SCORE_POWER for page, score in self._goal.hits.items()}

        def worth(pages: list[int]) -> dict[int, float]:
            operators = self._operators.of(pages)
            return {n: powers[n] * aptness(operators[n], self._goal.words) for n in pages}

        least = NEAR_BEST * max(worth([*powers][:FIRST_HITS]).values(), default=0)
        rivals = [page for page in powers if powers[page] * MOST_APTNESS >= least]
        return self._operators.of(_near_best(worth(rivals), 0))

    def _queries(self, node: Node) -> list[str]:
        """For pages with an open word, in the sense that it has on the goal's page."""
        operators = self._operators.of(node.pages)
        words = {term: word for one in operators.values() for term, word in one.words.items()}
        words |= self._goal.words
        last = operators[node.pages[-1]]
        context = " ".join(words[term] for term in (*last.effects, *last.conditions))
        wanted = [words[term] for term in node.heaviest[:WORDS_TRIED]]
        return [f'{field}"{word}" ({context})^0.1' for word in wanted for field in ("title:", "")]


def _near_best(worth: Mapping[int, float], least: float) -> list[int]:
    least = max(NEAR_BEST * max(worth.values(), default=0), least)
    return [page for page in worth if worth[page] >= least]
