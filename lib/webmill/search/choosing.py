"""Choose the hits that a request shows: ranked, folded, counted and perhaps explained."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from webmill.kernel import Array
from webmill.search.copies import Copies
from webmill.search.facets import Groups
from webmill.search.hits import Facets
from webmill.search.request import Request
from webmill.search.scoring.explain import explain
from webmill.search.scoring.heap import as_shown
from webmill.search.scoring.matching import as_flags
from webmill.search.scoring.ranker import Ranker
from webmill.search.snippets.presenting import Scored
from webmill.search.syntax.clauses import Plan

SPARE_HITS = 2  # so that a copy or two need no second ranking


class Chosen(NamedTuple):
    plan: Plan
    weights: Array
    """Of the plan's scored clauses."""
    shown: list[Scored]
    total: int
    facets: Facets | None


def choose(
    plans: Sequence[Plan], request: Request, ranker: Ranker, copies: Copies, groups: Groups
) -> Iterator[Chosen]:
    """The plans are ranked together, since most of that cost is the same for one and for many."""
    end = request.offset + request.k
    ranking, first = ranker.rank(plans, end + SPARE_HITS), 0
    for number, plan in enumerate(plans):
        weights = ranking.weights[first : (first := first + len(ranker.scored(plan)))]
        is_match = as_flags(ranking.matches[number], ranker.model.index.page_count)
        total, pages, scores = copies.count(is_match), ranking.pages[number], ranking.scores[number]
        while True:
            places = copies.firsts(pages[: np.count_nonzero(scores)])
            if len(places) >= min(end, total) or len(pages) >= len(is_match):
                break
            [pages], [scores], _, _ = ranker.rank([plan], 8 * len(pages))
        places = places[request.offset : end]
        shown = pages[places].tolist()
        shares = explain(plan, weights, shown, ranker) if request.explain else [()] * len(shown)
        rows = map(Scored, shown, as_shown(scores[places]).tolist(), shares, map(copies.of, shown))
        facets = groups.facets(is_match, copies) if request.facets else None
        yield Chosen(plan, weights, list(rows), total, facets)
