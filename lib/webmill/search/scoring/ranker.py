"""Find the pages that match some queries, and the best of them, under one model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from webmill.kernel import Array
from webmill.search.model import Model
from webmill.search.scoring.batch import Batch, of_plans
from webmill.search.scoring.impacts import checked
from webmill.search.scoring.lists import padded
from webmill.search.scoring.matching import as_flags, match_pages
from webmill.search.scoring.sources import Sources
from webmill.search.scoring.top_pages import top_pages
from webmill.search.scoring.weights import weights_of
from webmill.search.syntax.clauses import Clause, Plan, Prior


class Ranking(NamedTuple):
    pages: Array
    """Queries by k, best first."""
    scores: Array
    """Above 0 for hits; 0 where a query has fewer than k."""
    matches: Array
    """For each query with a program, a bit for each page."""
    weights: Array
    """That of each scored clause of each query in turn. A term's repeats have 0."""


class Ranker:
    """Serves one thread at a time."""

    def __init__(self, model: Model, sources: Sources) -> None:
        self.model, self.sources, self.words = model, sources, sources.words
        self._page_count, self._prior = model.index.page_count, None
        if model.prior is not None:
            scores = checked(model.prior, "prior", self._page_count)
            self._prior = Prior("length", np.arange(self._page_count), scores)

    def scored(self, plan: Plan) -> list[tuple[Clause, float]]:
        return [*plan.scored, (self._prior, 0.0)] if self._prior and plan.program else plan.scored

    def rank(self, plans: Sequence[Plan], k: int) -> Ranking:
        if self._prior:
            plans = [plan._replace(scored=self.scored(plan)) for plan in plans]
        return self.rank_batch(of_plans(plans), k)

    def rank_batch(self, batch: Batch, k: int) -> Ranking:
        with self.sources.lists_of(batch.clauses) as rows:
            lists, table = self.words.lists, padded(rows)
            weights = weights_of(batch, rows, lists.df[table].sum(axis=1), self.model)
            matches = match_pages(batch.programs, table, lists, self._page_count)
            numbers = table[batch.scored] * (weights > 0)[:, None]
            term, _ = places = numbers.nonzero()
            queries = term.searchsorted(batch.starts), numbers[places], weights[term]
            pages, scores = top_pages(queries, matches, lists, max(min(k, self._page_count), 1))
        return Ranking(pages, scores, matches, weights)

    def matching(self, plans: Sequence[Plan]) -> Array:
        """Whether each plan matches each page."""
        batch = of_plans([plan._replace(scored=[]) for plan in plans])
        with self.sources.lists_of(batch.clauses) as rows:
            matches = match_pages(batch.programs, padded(rows), self.words.lists, self._page_count)
        return as_flags(matches, self._page_count)
