"""The questions that an index answers. A search is planned, ranked, folded and then shown."""

from collections.abc import Callable, Sequence
from functools import cached_property
from threading import RLock

import numpy as np
import pyarrow as pa

from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search.choosing import choose
from webmill.search.copies import Copies
from webmill.search.filters import Filters
from webmill.search.hits import Hits
from webmill.search.index import Index
from webmill.search.model import Model
from webmill.search.models import find_model
from webmill.search.phrases.finder import Finder
from webmill.search.planning import Planning
from webmill.search.request import Request
from webmill.search.runs import rank_many
from webmill.search.scoring.heap import as_shown
from webmill.search.scoring.ranker import Ranker
from webmill.search.scoring.sources import Sources
from webmill.search.settings import SearchSettings
from webmill.search.snippets.presenting import present
from webmill.search.suggestions import completions, did_you_mean
from webmill.search.syntax.clauses import Plan
from webmill.search.vocabulary import Completion, Vocabulary


class Searcher:
    """Any thread may ask. They take turns to rank, and cut their snippets side by side."""

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        self.index, self._settings, self.filters = index, settings, Filters(index)
        self._vocabulary = Vocabulary(index)
        self._finder = Finder(index, self._vocabulary)
        self._planning = Planning(index, self.filters, settings)
        self._rankers: dict[str | type[Model], Ranker] = {}
        self._lock = RLock()

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.index, self._settings.fold_copies)

    def preload(self, model: str, with_positions: bool) -> None:
        with self._lock:
            ranker = self._ranker(model)
            ranker.words.read_all()
            if self.index.has_positions and (with_positions or ranker.model.rewards_nearness):
                self._finder.occurrences(ranker.model.reads_anchors).read_all()

    def search(self, query: str, request: Request) -> Hits:
        return self.search_each([query], request)[0]

    def search_each(self, queries: Sequence[str], request: Request) -> list[Hits]:
        return self._hits(request, lambda ranker: self._planning.plans(queries, request, ranker))

    def similar(self, page_id: str, request: Request) -> Hits:
        page = self.index.find_page(page_id)
        return self._hits(request, lambda ranker: [self._planning.like(page, request, ranker)])[0]

    def matching_many(self, queries: Sequence[str], category: str | None = None) -> Array:
        """Whether each query matches each page."""
        with self._lock:
            ranker = self._ranker("default")
            return ranker.matching(
                self._planning.plans(queries, Request(category=category), ranker)
            )

    def counts(self, queries: Sequence[str], category: str | None = None) -> list[int]:
        """The hits of each query, among which copies count once."""
        return [*map(self.copies.count, self.matching_many(queries, category))]

    def impacts(self, words: Sequence[str], model: type[Model]) -> list[tuple[Array, Array]]:
        """The pages that have each word, in any order, and its impacts there."""
        with self._lock:
            return self._ranker(model).words.postings(words)

    def did_you_mean(self, query: str) -> str | None:
        with self._lock:
            parsed, df_of = self._planning.parse(query), self._ranker("default").words.df
            return did_you_mean(query, parsed, self.filters.is_filter, df_of, self._vocabulary)

    def complete(self, prefix: str, k: int) -> list[Completion]:
        _check_paging(k, 0)
        return completions(prefix, k, self._vocabulary)

    def rank(
        self, queries: Sequence[str], request: Request, operators: bool | None
    ) -> tuple[Array, Array]:
        """Each query's best pages and their scores, which are 0 where it has no more hits."""
        _check_paging(request.k, 0)
        with self._lock:
            ranker = self._ranker(request.model)
            return rank_many(queries, request, operators, ranker, self._planning)

    def run(self, queries: Sequence[str], request: Request, operators: bool | None) -> pa.Table:
        """The columns query (its place among the queries), rank (from 1), id and score."""
        pages, scores = self.rank(queries, request, operators)
        query, place = np.nonzero(scores)
        ids, shown = self.index.ids.take(pages[query, place]), as_shown(scores[query, place])
        return pa.table({"query": query, "rank": place + 1, "id": ids, "score": shown})

    def _ranker(self, name: str | type[Model]) -> Ranker:
        if name not in self._rankers:
            model = (find_model(name) if isinstance(name, str) else name)(
                self.index, self._settings
            )
            self._rankers[name] = Ranker(model, Sources(model, self._finder, self.filters))
        return self._rankers[name]

    def _hits(self, request: Request, plan: Callable[[Ranker], list[Plan]]) -> list[Hits]:
        _check_paging(request.k, request.offset)
        with self._lock:
            ranker = self._ranker(request.model)
            chosen = list(choose(plan(ranker), request, ranker, self.copies, self.filters.groups))
        return [
            Hits(present(self.index, one.plan, one.weights, one.shown), one.total, one.facets)
            for one in chosen
        ]


def _check_paging(k: int, offset: int) -> None:
    if k < 1:
        raise UsageError(f"k must be 1 or more, not {k}")
    if offset < 0:
        raise UsageError(f"the offset must be 0 or more, not {offset}")
