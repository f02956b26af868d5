"""From the text of queries to their hits."""

from collections import defaultdict
from collections.abc import Sequence
from threading import RLock

import numpy as np
import pyarrow as pa

from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search import parser
from webmill.search.clauses import Plan
from webmill.search.explain import explain
from webmill.search.filters import Filters
from webmill.search.finder import Finder
from webmill.search.heap import SMALLEST
from webmill.search.hits import Hits
from webmill.search.index import Index
from webmill.search.model import Model
from webmill.search.models import find_model
from webmill.search.planner import plan_queries
from webmill.search.presenting import present
from webmill.search.query import Query
from webmill.search.ranker import Ranker, Ranking
from webmill.search.settings import SearchSettings
from webmill.search.shortcuts import has_shortcut, plan_shortcuts
from webmill.search.suggestions import completions, did_you_mean
from webmill.search.vocabulary import Completion, Vocabulary
from webmill.text.analyser import tokenise_texts

PLANNED_AT_ONCE = 256  # their phrases' lists are all in memory together
SPARE_HITS = 2  # so that a copy or two need no second ranking
MAX_QUERY_CHARACTERS = 1_000_000


class Searcher:
    """Any thread may ask. They take turns to rank, and cut their snippets side by side."""

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        self._index, self._settings = index, settings
        self._vocabulary, self._filters = Vocabulary(index), Filters(index)
        self._finder = Finder(index, self._vocabulary)
        self._rankers: dict[str, Ranker] = {}
        self._lock = RLock()

    def preload(self, model: str, with_positions: bool) -> None:
        with self._lock:
            ranker = self._ranker(model)
            ranker.impacts.read_all()
            if self._index.has_positions and (with_positions or ranker.model.rewards_nearness):
                for table in ranker.model.tables:
                    self._finder.occurrences(table).read_all()

    def search(
        self, query: str, k: int, offset: int, model: str, expand: bool, explains: bool
    ) -> Hits:
        ranker = self._ranker(model)
        [plan] = self._plans([self._parse(query, True)], ranker, expand)
        return self._hits(plan, ranker, k, offset, explains)

    def similar(self, page_id: str, k: int, offset: int, model: str, explains: bool) -> Hits:
        from webmill.search.expansion import like

        if (page := self._index.number_of(page_id)) is None:
            page = self._index.pages.column("url").index(page_id.encode(errors="replace")).as_py()
        if page < 0:
            raise UsageError(f"no page has the id or URL {page_id}")
        with self._lock:
            plan = like(page, ranker := self._ranker(model))
        return self._hits(plan, ranker, k, offset, explains)

    def did_you_mean(self, query: str) -> str | None:
        with self._lock:
            parsed, df = self._parse(query, True), self._ranker("default").df
            return did_you_mean(query, parsed, self._filters.is_filter, df, self._vocabulary)

    def complete(self, prefix: str, k: int) -> list[Completion]:
        _check_paging(k, 0)
        return completions(prefix, k, self._vocabulary)

    def rank(
        self, queries: Sequence[str], k: int, model: str, expand: bool, operators: bool | None
    ) -> pa.Table:
        """The columns query (its place among the queries), rank (from 1), id and score."""
        _check_paging(k, 0)
        ranker = self._ranker(model)
        shape = (len(queries), max(min(k, self._index.page_count), 1))
        pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for route, numbers in _routes(queries, ranker.model, expand, operators).items():
            step = len(numbers) if route == "bag" else PLANNED_AT_ONCE
            for first in range(0, len(numbers), step):
                ours = numbers[first : first + step]
                ranking = self._rank_by(route, [queries[n] for n in ours], ranker, k, expand)
                pages[ours], scores[ours] = ranking.pages, ranking.scores
        query, place = np.nonzero(scores)
        ids, kept = self._index.ids.take(pages[query, place]), _shown(scores[query, place])
        return pa.table({"query": query, "rank": place + 1, "id": ids, "score": kept})

    def _rank_by(
        self, route: str, queries: list[str], ranker: Ranker, k: int, expand: bool
    ) -> Ranking:
        with self._lock:
            if route == "bag":
                return ranker.rank_words(tokenise_texts(queries, is_query=True), k)
            if route == "shortcut":
                return ranker.rank(plan_shortcuts(queries, ranker.model), k)
            parsed = [self._parse(query, route == "formal") for query in queries]
            return ranker.rank(self._plans(parsed, ranker, expand), k)

    def _ranker(self, name: str) -> Ranker:
        with self._lock:
            if name not in self._rankers:
                model = find_model(name)(self._index, self._settings)
                self._rankers[name] = Ranker(self._index, model, self._finder, self._filters)
            return self._rankers[name]

    def _parse(self, typed: str, is_formal: bool) -> Query:
        if len(typed) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"a query may have up to {MAX_QUERY_CHARACTERS:,} characters")
        return (
            parser.parse(typed, self._filters.is_field) if is_formal else parser.parse_prose(typed)
        )

    def _plans(self, queries: list[Query], ranker: Ranker, expand: bool) -> list[Plan]:
        plans = plan_queries(
            queries, ranker.model, self._index.has_positions, self._filters.is_filter
        )
        if not expand:
            return plans
        from webmill.search.expansion import expanded  # SciPy takes a moment to load

        with self._lock:
            return [expanded(plan, ranker) for plan in plans]

    def _hits(self, plan: Plan, ranker: Ranker, k: int, offset: int, explains: bool) -> Hits:
        _check_paging(k, offset)
        with self._lock:
            depth = offset + k + SPARE_HITS
            while True:
                [pages], [scores], [total], weights = ranker.rank([plan], depth)
                found = np.count_nonzero(scores)
                distinct = self._first_copies(pages[:found])
                if len(distinct) >= offset + k or found < depth:
                    break
                depth *= 8
            shown = distinct[offset : offset + k]
            pages = pages[shown].tolist()
            shares = explain(plan, weights, pages, ranker, self._finder) if explains else None
        rows = zip(pages, _shown(scores[shown]).tolist(), shares or [()] * len(pages), strict=True)
        hits = present(self._index, plan, weights, list(rows))
        return Hits(hits, int(total))

    def _first_copies(self, pages: Array) -> Array:
        """The places of the pages that no identical one comes before."""
        if not self._settings.fold_copies:
            return np.arange(len(pages))
        return np.sort(np.unique(self._index.digests[pages], return_index=True)[1])


def _routes(
    queries: Sequence[str], model: Model, expand: bool, operators: bool | None
) -> dict[str, list[int]]:
    """Sort the queries by the least work that gives their hits."""
    routes = defaultdict(list)
    prose = "prose" if expand or model.rewards_nearness or model.prior is not None else "bag"
    for number, query in enumerate(queries):
        if operators is False or (operators is None and not parser.SYNTAX.search(query)):
            route = prose
        elif not expand and has_shortcut(query, model):
            route = "shortcut"
        else:
            route = "formal" if operators or not parser.is_prose(query) else prose
        routes[route].append(number)
    return routes


def _check_paging(k: int, offset: int) -> None:
    if k < 1:
        raise UsageError(f"k must be 1 or more, not {k}")
    if offset < 0:
        raise UsageError(f"the offset must be 0 or more, not {offset}")


def _shown(scores: Array) -> Array:
    """A page that only a filter matches has the score 0."""
    return np.where(scores > SMALLEST, scores, 0).astype(float)
