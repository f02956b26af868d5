"""Plan what to read: search offers the pages, and the beam chooses among them."""

from collections.abc import Mapping, Sequence
from itertools import compress

import pyarrow as pa

from webmill.assist import beam
from webmill.assist.beam import Node
from webmill.assist.contents import telling
from webmill.assist.operators import TITLE_WEIGHT, Operator, Operators
from webmill.assist.plans import ReadingPlan, Step
from webmill.errors import UsageError
from webmill.search.index import Index
from webmill.search.request import Request
from webmill.search.searcher import Searcher
from webmill.table import STRING
from webmill.text.analyser import terms_of, tokenise_texts
from webmill.text.languages import language_codes

MAX_DEPTH, MAX_CONCEPT_WORDS = 10, 32
GOAL_HITS, WORD_HITS = 10, 4
SCORE_POWER = 8  # BM25 saturates, so a small lead in score says much
WORDS_TRIED = 3  # of each node's open words
NEAR_BEST = 0.8  # a page that is this nearly the best on a word may win by needing less
LEAST_WORTH = 0.05  # a page of less has the word in passing, or in another sense
LINK_LIKENESS = 0.1  # the least that a strong need's link vouches for
MOST_LIKENESS = 0.85  # a page of more is a copy
LEAST_LIKENESS = 0.6  # to the goal's page, as a share of that to the nearest, or the plan strays
STRONG_NEED = 1.0
LINKED = 3  # how much more a page is worth if the one that needs the word links to it


class Planner:
    """The search for one plan."""

    def __init__(
        self, searcher: Searcher, operators: Operators, concept: str, known: Sequence[str]
    ) -> None:
        self._searcher, self._operators, self._concept = searcher, operators, concept
        if len(words := _words([concept])) > MAX_CONCEPT_WORDS:
            raise UsageError(f"a concept may have up to {MAX_CONCEPT_WORDS} words")
        joined = _words(["".join(words)])  # "buffered reader" may be BufferedReader
        if len(joined) == 1 < len(words) and self._search([f'title:"{joined[0]}"'], 1, True)[0]:
            words = joined
        stemmers = searcher.index.stemmers
        self._known = {term for name in stemmers for term in terms_of(_words(known), name)}
        [self._hits] = self._search([" ".join(words)], GOAL_HITS, False)
        spelt = _terms(words, searcher.index, next(iter(self._hits), None))
        self._goal = {t: word for t, word in spelt.items() if t not in self._known} or spelt
        self._start = Node((), dict.fromkeys(self._goal, beam.GOAL_WEIGHT))
        self._offers: dict[str, dict[int, float]] = {}

    def best(self, depth: int) -> ReadingPlan:
        if not 1 <= depth <= MAX_DEPTH:
            raise UsageError(f"the depth must be from 1 to {MAX_DEPTH}, not {depth}")
        found = beam.search_backward(self._start, self._known, depth, self._expand)
        operators = self._operators.of(found.pages)
        return self.along(beam.shortened(found, self._start, self._known, operators).pages)

    def along(self, pages: Sequence[int]) -> ReadingPlan:
        """What comes of reading these pages in this order."""
        index, operators = self._searcher.index, self._operators.of(pages)
        node, words = self._start, dict(self._goal)
        needers: dict[str, list[int]] = {}
        steps: list[Step] = []
        for number, page in reversed(list(enumerate(pages, 1))):
            operator = operators[page]
            met = beam.explained(node, operator)
            explains = tuple(map(words.__getitem__, met))
            needed_by = tuple(sorted({n for term in met for n in needers.pop(term, [])}))
            teaches, assumes = (
                tuple(map(operator.words.__getitem__, terms))
                for terms in (operator.effects, operator.conditions)
            )
            why = explains, needed_by, _reason(explains, needed_by, number == len(pages))
            heading = index.ids[page].as_py(), *index.pages.heading(page)
            steps.insert(0, Step(*heading, *why, teaches, assumes))
            node = beam.prepend(node, page, operator, self._known)
            words = {**operator.words, **words}
            for term in operator.conditions:
                needers.setdefault(term, []).append(number)
        return ReadingPlan(self._concept, steps, tuple(words[term] for term in _heaviest(node)))

    def _expand(self, nodes: Sequence[Node]) -> list[dict[int, Operator]]:
        if not nodes[0].pages:
            return [self._on_the_goal()]
        new = sorted({query for node in nodes for query in self._queries(node)} - {*self._offers})
        self._offers |= zip(new, self._search(new, WORD_HITS, True), strict=True)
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
            and self._goal.keys().isdisjoint(operator.conditions)
            and max(map(operator.likeness, later)) <= MOST_LIKENESS
        }
        chosen: dict[int, Operator] = {}
        for term in node.open:
            needers = [other for other in later if term in other.conditions]
            worth = {
                page: _subject(term, operator)
                * _closeness(term, page, operator, needers, later[-1])
                for page, operator in offered.items()
                if term in operator.effects
            }
            chosen |= {page: offered[page] for page in _near_best(worth, LEAST_WORTH)}
        return chosen

    def _on_the_goal(self) -> dict[int, Operator]:
        """A good page scores well, has the concept in its title or a heading, and is prose."""
        operators = self._operators.of([*self._hits])
        worth = {
            page: self._hits[page] ** SCORE_POWER * self._aptness(operator)
            for page, operator in operators.items()
        }
        return {page: operators[page] for page in _near_best(worth, 0)}

    def _aptness(self, operator: Operator) -> float:
        """A heading counts if it has the very word, or its plural: "generate" is no generator."""
        tags = [
            operator.headed.get(term, 0) / TITLE_WEIGHT
            for term, word in self._goal.items()
            if operator.words.get(term, "").rstrip("s") == word.rstrip("s")
        ]
        stress = sum(tags) / max(len(self._goal), 1)
        # "Triggers" is more about triggers than "Event triggers" is.
        subjects = [term for term in operator.effects if operator.headed.get(term) == TITLE_WEIGHT]
        focus = sum(term in self._goal for term in subjects) / max(len(subjects), 1)
        return float((1 + stress + focus) * operator.substance**0.5)

    def _queries(self, node: Node) -> list[str]:
        """For pages with an open word, in the sense that it has on the goal's page."""
        operators = self._operators.of(node.pages)
        words = {term: word for one in operators.values() for term, word in one.words.items()}
        words |= self._goal
        last = operators[node.pages[-1]]
        context = " ".join(words[term] for term in (*last.effects, *last.conditions))
        wanted = [words[term] for term in _heaviest(node)[:WORDS_TRIED]]
        return [f'{field}"{word}" ({context})^0.1' for word in wanted for field in ("title:", "")]

    def _search(self, queries: list[str], k: int, operators: bool) -> list[dict[int, float]]:
        ranked = self._searcher.rank(queries, Request(k), operators)
        rows = zip(*(array.tolist() for array in ranked), strict=True)
        return [{p: score for p, score in zip(*row, strict=True) if score} for row in rows]


def _words(texts: Sequence[str]) -> list[str]:
    tokens = tokenise_texts(texts, is_query=True)
    return [tokens.words[n] for n in tokens.spelling.tolist()]


def _terms(words: list[str], index: Index, best_hit: int | None) -> dict[str, str]:
    """The telling words by their terms. A concept is in the language of its best hit."""
    if best_hit is None:
        return dict(zip(words, words, strict=True))
    [language] = language_codes(index.languages.take([best_hit]), index.text_settings).to_pylist()
    words = list(compress(words, telling(pa.array(words, STRING), language)))
    terms = terms_of(words, index.stemmers[index.page_stemmers[best_hit]])
    return dict(zip(terms, words, strict=True))


def _heaviest(node: Node) -> list[str]:
    return sorted(node.open, key=lambda term: (-node.open[term], term))


def _near_best(worth: Mapping[int, float], least: float) -> list[int]:
    least = max(NEAR_BEST * max(worth.values(), default=0), least)
    return [page for page in worth if worth[page] >= least]


def _subject(term: str, operator: Operator) -> float:
    """1 for the word that a page of prose is most about, by its title and by KeyGraph."""
    return (operator.effects[term] / (TITLE_WEIGHT + 1)) ** 2 * operator.substance


def _closeness(
    term: str, page: int, operator: Operator, needers: Sequence[Operator], last: Operator
) -> float:
    """To the pages that need the term. Only a strong need may lead away from the goal's page."""
    closeness = [] if needers else [1.0]  # the goal's own word
    for needer in needers:
        likeness = needer.likeness(operator)
        is_linked = page in needer.referred[term]
        if is_linked and needer.conditions[term] >= STRONG_NEED:
            closeness.append(LINKED * max(likeness, LINK_LIKENESS))
        elif last.likeness(operator) >= LEAST_LIKENESS * likeness:
            closeness.append(likeness * (LINKED if is_linked else 1))
    return max(closeness, default=0)


def _reason(explains: Sequence[str], needed_by: Sequence[int], is_last: bool) -> str:
    if not explains:
        return "A hit for the concept." if is_last else "Explains nothing that is needed later."
    if not needed_by:
        return f"The page on the concept: {' '.join(explains)}."
    if len(needed_by) == 1:
        return f"Explains {_listed(explains)}, which step {needed_by[0]} assumes."
    return f"Explains {_listed(explains)}, which steps {_listed(needed_by)} assume."


def _listed(items: Sequence[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last
