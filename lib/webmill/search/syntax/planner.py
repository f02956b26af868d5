"""Turn the trees of queries into plans: which pages match, and what adds to their scores."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeGuard

from webmill.errors import UsageError
from webmill.search.model import Model
from webmill.search.settings import MAX_WEIGHT
from webmill.search.syntax.clauses import (
    AND,
    AND_NOT,
    EVERY_PAGE,
    OR,
    TEXT_FIELDS,
    Clause,
    Filter,
    Phrase,
    Plan,
)
from webmill.search.syntax.query import Group, Node, Query, Text
from webmill.search.words import words_of
from webmill.text.characters import UNSPACED_RANGES

MAX_QUERY_WORDS = 4096
UNSPACED_SCRIPT = re.compile("[" + "".join(f"{a:c}-{z:c}" for a, z in UNSPACED_RANGES) + "]")
# Enough for "the who" and "vitamin a" to find their pages; too little to steer a question.
STOP_WORD_WEIGHT = 0.05
# Where a model rewards nearness: the parts of an identifier or a phrase, whose whole has 1; and
# two neighbouring words as a phrase, as in Metzler and Croft's sequential dependence model.
PART_WEIGHT, PAIR_WEIGHT = 0.5, 0.15

Program = list[Clause | int]
Scored = list[tuple[Clause, float]]


def check_length(words: int) -> None:
    if words > MAX_QUERY_WORDS:
        raise UsageError(f"a query has {words:,} words; the limit is {MAX_QUERY_WORDS:,}")


def plan_queries(
    queries: Sequence[Query], model: Model, is_filter: Callable[[str], bool]
) -> list[Plan]:
    planner = _Planner(queries, model, is_filter)
    return [planner.plan(query) for query in queries]


class _Planner:
    def __init__(
        self, queries: Sequence[Query], model: Model, is_filter: Callable[[str], bool]
    ) -> None:
        texts = list({text for query in queries for text in query.texts})
        self._words = words_of(texts, is_query=True)
        # A page in a script without spaces has more tokens than a query, and a phrase needs all.
        wide = [text for text in texts if not text.isascii()]
        self._runs = self._words | words_of(wide, is_query=False) if wide else self._words
        self._has_positions, self._is_filter = model.index.has_positions, is_filter
        self._rewards_nearness = self._has_positions and model.rewards_nearness
        self._stop_words = model.stop_words

    def plan(self, query: Query) -> Plan:
        check_length(sum(map(len, map(self._words.__getitem__, query.texts))))
        scored: Scored = []
        self._is_loose = True
        program = self._group(query.root, 1.0, scored)
        return Plan(program, scored, self._is_loose)

    def _node(self, node: Node, boost: float, scored: Scored, is_optional: bool) -> Program:
        """A node without words has an empty program, and is passed over."""
        boost = min(boost * node.boost, MAX_WEIGHT)
        if isinstance(node, Group):
            return self._group(node, boost, scored)
        if node.field and self._is_filter(node.field):
            self._is_loose = False
            return [Filter(node.field, node.text)]
        words = self._words[node.text]
        if words and (node.is_quoted or node.field or node.text[-1] == "*"):
            return self._exact(node, boost, scored)
        if len(words) < 2:
            self._score_words(words, boost, scored)
            return [*words]
        return self._compound(node, boost, scored, is_optional)

    def _group(self, group: Group, boost: float, scored: Scored) -> Program:
        scored_before = len(scored)
        program = _joined([self._node(node, boost, scored, False) for node in group.required], AND)
        self._is_loose &= not program
        if group.optional:
            has_only_filters = len(scored) == scored_before
            choices = [self._node(node, boost, scored, True) for node in group.optional]
            if has_only_filters:  # which narrow what the words find, and do not stand in for them
                program = _joined([program, _joined(choices, OR)], AND)
            if self._rewards_nearness:
                self._score_pairs(group.optional, boost, scored)
        for node in group.excluded:
            if unwanted := self._node(node, boost, [], False):
                program = [*(program or [EVERY_PAGE]), *unwanted, AND_NOT]
                self._is_loose = False
        return program

    def _exact(self, node: Text, boost: float, scored: Scored) -> Program:
        words, is_prefix = self._words[node.text], node.text[-1] == "*"
        run = self._runs[node.text] if len(words) > 1 else words
        field = node.field.lower() if node.field.lower() in TEXT_FIELDS else ""
        if len(run) == 1 and not (field or is_prefix):
            scored.append((run[0], boost))
            return [run[0]]
        scored.append((phrase := Phrase(run, field, node.slop, is_prefix), boost))
        if self._rewards_nearness and not field:  # only words know if they stand in a heading
            self._score_words(words[: len(words) - is_prefix], boost * PART_WEIGHT, scored)
        return [phrase]

    def _compound(self, node: Text, boost: float, scored: Scored, is_optional: bool) -> Program:
        """An identifier, or words with a hyphen. Where it is optional, any part will do."""
        words, whole = self._words[node.text], Phrase(self._runs[node.text])
        if self._rewards_nearness:
            self._score_words(words, boost * PART_WEIGHT, scored)
            is_idle = self._stop_words.issuperset(words)
            scored.append((whole, boost * STOP_WORD_WEIGHT if is_idle else boost))
        else:
            self._score_words(words, boost, scored)
        if self._has_positions and not is_optional:
            return [whole]
        return _joined([[word] for word in words], OR if is_optional else AND)

    def _score_words(self, words: Sequence[str], boost: float, scored: Scored) -> None:
        for word in words:
            scored.append((word, boost * STOP_WORD_WEIGHT if word in self._stop_words else boost))

    def _score_pairs(self, nodes: list[Node], boost: float, scored: Scored) -> None:
        """Favour pages in which neighbouring words of the query are neighbours too."""
        runs = [self._words[node.text] if _is_bare(node) else () for node in nodes]
        for before, after in pairwise(runs):
            if before and after and self._stop_words.isdisjoint(pair := (before[-1], after[0])):
                scored.append((Phrase(pair), boost * PAIR_WEIGHT))


def _is_bare(node: Node) -> TypeGuard[Text]:
    """Whether it is plain words, in a script whose neighbours in a query are so in a page."""
    if not isinstance(node, Text) or node.is_quoted or node.field or node.text.endswith("*"):
        return False
    return node.text.isascii() or not UNSPACED_SCRIPT.search(node.text)


def _joined(programs: list[Program], operator: int) -> Program:
    joined: Program = []
    for program in programs:
        if program and joined:
            program.append(operator)
        joined += program
    return joined
