"""From the text of queries to their hits."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from threading import RLock
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from webmill.arrays import offsets_of
from webmill.categories.tables import CATEGORY_NAMES
from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search import parser
from webmill.search.clauses import EVERY_PAGE, Bonus, Plan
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
from webmill.search.request import Request
from webmill.search.settings import SearchSettings
from webmill.search.shortcuts import has_shortcut, plan_shortcuts
from webmill.search.suggestions import completions, did_you_mean
from webmill.search.vocabulary import Completion, Vocabulary
from webmill.text.analyser import tokenise_texts

if TYPE_CHECKING:
    from webmill.search.translating import Translator

PLANNED_AT_ONCE = 256  # their phrases' lists are all in memory together
SPARE_HITS = 2  # so that a copy or two need no second ranking
MAX_QUERY_CHARACTERS = 1_000_000


class Searcher:
    """Any thread may ask. They take turns to rank, and cut their snippets side by side."""

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        self.index, self._settings = index, settings
        self._vocabulary, self._filters = Vocabulary(index), Filters(index)
        self._finder = Finder(index, self._vocabulary)
        self._rankers: dict[str, Ranker] = {}
        self._lock = RLock()
        self._translates = bool(settings.category_weight and index.rows(CATEGORY_NAMES))
        self._translator = cache(self._open_translator)

    def preload(self, model: str, with_positions: bool) -> None:
        with self._lock:
            ranker = self._ranker(model)
            ranker.impacts.read_all()
            if self.index.has_positions and (with_positions or ranker.model.rewards_nearness):
                for table in ranker.model.tables:
                    self._finder.occurrences(table).read_all()

    def search(self, query: str, request: Request) -> Hits:
        return self.search_each([query], request)[0]

    def search_each(self, queries: Sequence[str], request: Request) -> list[Hits]:
        plans = self._plans([self._parse(query, True) for query in queries], request)
        return self._hits(plans, request)

    def similar(self, page_id: str, request: Request) -> Hits:
        from webmill.search.expansion import like

        page, within = self.index.find_page(page_id), self._within(request)
        with self._lock:
            plan = like(page, self._ranker(request.model))
        return self._hits([plan._replace(within=within)], request)[0]

    def matching_many(self, queries: Sequence[str], category: str | None = None) -> Array:
        """Whether each query matches each page."""
        plans = self._plans([self._parse(q, True) for q in queries], Request(category=category))
        with self._lock:
            return self._ranker("default").matching(plans)

    def df(self, words: Sequence[str]) -> Array:
        """How many pages each word finds."""
        with self._lock:
            return self._ranker("default").df(words)

    def did_you_mean(self, query: str) -> str | None:
        with self._lock:
            parsed = self._parse(query, True)
            return did_you_mean(query, parsed, self._filters.is_filter, self.df, self._vocabulary)

    def complete(self, prefix: str, k: int) -> list[Completion]:
        _check_paging(k, 0)
        return completions(prefix, k, self._vocabulary)

    def rank(
        self, queries: Sequence[str], request: Request, operators: bool | None
    ) -> tuple[Array, Array]:
        """Each query's best pages and their scores, which are 0 where it has no more hits."""
        _check_paging(request.k, 0)
        model, is_plain = (
            self._ranker(request.model).model,
            not (request.expand or self._translates or self._within(request)),
        )
        shape = (len(queries), max(min(request.k, self.index.page_count), 1))
        pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for route, numbers in _routes(queries, model, is_plain, operators).items():
            step = len(numbers) if route == "bag" else PLANNED_AT_ONCE
            step = 1 if model.scores_termsets else step  # whose sets' postings take more room
            for first in range(0, len(numbers), step):
                ours = numbers[first : first + step]
                ranking = self._rank_by(route, [queries[n] for n in ours], request)
                pages[ours], scores[ours] = ranking.pages, ranking.scores
        return pages, scores

    def run(self, queries: Sequence[str], request: Request, operators: bool | None) -> pa.Table:
        """The columns query (its place among the queries), rank (from 1), id and score."""
        pages, scores = self.rank(queries, request, operators)
        query, place = np.nonzero(scores)
        ids, kept = self.index.ids.take(pages[query, place]), _shown(scores[query, place])
        return pa.table({"query": query, "rank": place + 1, "id": ids, "score": kept})

    def _rank_by(self, route: str, queries: list[str], request: Request) -> Ranking:
        ranker, k = self._ranker(request.model), request.k
        with self._lock:
            if route == "bag":
                return ranker.rank_words(tokenise_texts(queries, is_query=True), k)
            if route == "shortcut":
                return ranker.rank(plan_shortcuts(queries, ranker.model), k)
            parsed = [self._parse(query, route == "formal") for query in queries]
            return ranker.rank(self._plans(parsed, request), k)

    def _within(self, request: Request) -> Bonus | None:
        return self._filters.within(request.category, request.site)

    def _ranker(self, name: str) -> Ranker:
        with self._lock:
            if name not in self._rankers:
                model = find_model(name)(self.index, self._settings)
                self._rankers[name] = Ranker(self.index, model, self._finder, self._filters)
            return self._rankers[name]

    def _open_translator(self, model: Model) -> "Translator":
        from webmill.search.translating import Translator  # SciPy takes a moment to load

        return Translator(model, self._filters.groups)

    def _parse(self, typed: str, is_formal: bool) -> Query:
        if len(typed) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"a query may have up to {MAX_QUERY_CHARACTERS:,} characters")
        return (
            parser.parse(typed, self._filters.is_field) if is_formal else parser.parse_prose(typed)
        )

    def _plans(self, queries: list[Query], request: Request) -> list[Plan]:
        ranker = self._ranker(request.model)
        plans = plan_queries(
            queries, ranker.model, self.index.has_positions, self._filters.is_filter
        )
        if self._translates:
            with self._lock:
                plans = list(map(self._translator(ranker.model).widened, plans))
        if within := self._within(request):  # of which an empty query lists all
            plans = [
                plan._replace(program=plan.program if query.texts else [EVERY_PAGE], within=within)
                for plan, query in zip(plans, queries, strict=True)
            ]
        if ranker.model.scores_termsets:
            from webmill.search.set_scores import by_termsets

            with self._lock:
                plans = [by_termsets(plan, ranker) for plan in plans]
        if not request.expand:
            return plans
        from webmill.search.expansion import expanded  # SciPy takes a moment to load

        with self._lock:
            return [expanded(plan, ranker) for plan in plans]

    def _hits(self, plans: list[Plan], request: Request) -> list[Hits]:
        """Most of a ranking's cost is the same for one query and for many."""
        _check_paging(request.k, request.offset)
        ranker, depth = self._ranker(request.model), request.offset + request.k + SPARE_HITS
        with self._lock:
            pages, scores, totals, weights = ranker.rank(plans, depth)
        ends = offsets_of([len(ranker.scored(plan)) for plan in plans])
        rankings = (
            Ranking(pages[[n]], scores[[n]], totals[[n]], weights[ends[n] : ends[n + 1]])
            for n in range(len(plans))
        )
        return [self._present(*pair, request, depth) for pair in zip(plans, rankings, strict=True)]

    def _present(self, plan: Plan, ranking: Ranking, request: Request, depth: int) -> Hits:
        ranker, k, offset = self._ranker(request.model), request.k, request.offset
        with self._lock:
            while True:
                [pages], [scores], [total], weights = ranking
                found = np.count_nonzero(scores)
                distinct = self._first_copies(pages[:found])
                if len(distinct) >= offset + k or found < depth:
                    break
                depth *= 8
                ranking = ranker.rank([plan], depth)
            shown = distinct[offset : offset + k]
            folds = self._settings.fold_copies
            copies = self.index.copies_of(pages[shown]) if folds else [()] * len(shown)
            pages = pages[shown].tolist()
            is_hit = ranker.matching([plan])[0] if request.facets else None
            shares = (
                explain(plan, weights, pages, ranker, self._finder)
                if request.explain
                else [()] * len(pages)
            )
        rows = zip(pages, _shown(scores[shown]).tolist(), shares, copies, strict=True)
        hits = present(self.index, plan, weights, list(rows))
        return Hits(
            hits, int(total), None if is_hit is None else self._filters.groups.facets(is_hit)
        )

    def _first_copies(self, pages: Array) -> Array:
        """The places of the pages that no identical one comes before."""
        if not self._settings.fold_copies:
            return np.arange(len(pages))
        return np.sort(np.unique(self.index.digests[pages], return_index=True)[1])


def _routes(
    queries: Sequence[str], model: Model, is_plain: bool, operators: bool | None
) -> dict[str, list[int]]:
    """Sort the queries by the least work that gives their hits."""
    routes, is_plain = defaultdict(list), is_plain and not model.scores_termsets
    prose = "bag" if is_plain and not model.rewards_nearness and model.prior is None else "prose"
    for number, query in enumerate(queries):
        if operators is False or (operators is None and not parser.SYNTAX.search(query)):
            route = prose
        elif is_plain and has_shortcut(query, model):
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
