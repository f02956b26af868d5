"""A query's related queries, the concepts that they form, and the query expanded by one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.errors import UsageError, unknown
from webmill.logs.wording import normalised
from webmill.table import STRING

CONCEPT_QUERIES = 50  # the best related queries, among which concepts are looked for
MAX_EDGES = 1000  # the best rules of each of those
RELATIONS = {
    "synonym": "OR",
    "specialisation": "OR",
    "generalisation": "AND",
    "association": "AND",
}
SYNTAX = re.compile(r"""["“”„():*^]|(?<![^\s])[+-]+""")


class Related(NamedTuple):
    query: str
    confidence: float
    """The share of the sessions with the first query that have this one too."""
    sessions: int


class Rules:
    """Of the rows of `related_queries`."""

    def __init__(self, rows: pa.Table) -> None:
        self._queries = rows["query"]
        self._rules = rows.select(["related", "confidence", "sessions"])

    def related(self, typed: str, k: int) -> list[Related]:
        if k < 1:
            raise UsageError(f"k must be 1 or more, not {k}")
        [query] = normalised(pa.array([typed.encode(errors="replace")], STRING)).to_pylist()
        return self._of(query, k) if query else []

    def concepts(self, typed: str, min_confidence: float) -> list[tuple[str, ...]]:
        """Related queries that lead to one another without the query itself. Best first."""
        if not (names := [rule.query for rule in self.related(typed, CONCEPT_QUERIES)]):
            return []
        from scipy.sparse.csgraph import connected_components

        leads = [
            {rule.query for rule in self._of(name, MAX_EDGES) if rule.confidence >= min_confidence}
            for name in names
        ]
        edges = np.array([[other in targets for other in names] for targets in leads])
        groups: dict[int, list[str]] = {}
        for name, label in zip(names, connected_components(edges, True, "strong")[1], strict=True):
            groups.setdefault(label, []).append(name)
        return [tuple(group) for group in groups.values() if len(group) > 1]

    def _of(self, query: str, k: int) -> list[Related]:
        first = bisect_left(self._queries, query, key=str)
        end = bisect_right(self._queries, query, first, key=str)
        return list(map(Related, *self._rules[first : min(end, first + k)].to_pydict().values()))


def with_concept(query: str, concept: Sequence[str], relation: str | None) -> str:
    """What strangers typed stays words: it cannot exclude pages or name a field."""
    if relation is not None and (kind := relation.replace("iz", "is")) not in RELATIONS:
        raise unknown("relation", relation, RELATIONS)
    members = [concept] if isinstance(concept, str) else concept
    worded = [words for text in members if (words := SYNTAX.sub(" ", text.lower()).split())]
    if not worded:
        return query
    if relation is None:
        known = query.lower().split()
        added = dict.fromkeys(word for words in worded for word in words if word not in known)
        return " ".join([query, *added])
    choices = " OR ".join(f"({' AND '.join(words)})" for words in worded)
    return f"({query}) {RELATIONS[kind]} ({choices})"
