"""Rank many queries at once, each by the least work that gives its hits.

Plain words, a AND b, and "a b" need no tree and no plan, so they cost almost no Python each.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from webmill.kernel import Array
from webmill.search.model import Model
from webmill.search.planning import Planning
from webmill.search.request import Request
from webmill.search.scoring import batch
from webmill.search.scoring.ranker import Ranker, Ranking
from webmill.search.syntax import parser
from webmill.text.analyser import tokenise_texts

RANKED_AT_ONCE = 256  # their matches and their phrases' lists are all in memory together

_WORD = "[a-z0-9][A-Za-z0-9]*"  # never an operator
CONJUNCTION = re.compile(f"{_WORD}(?: AND {_WORD}){{1,31}}")
PHRASE = re.compile('"[A-Za-z0-9]+(?: [A-Za-z0-9]+){1,31}"')


class Route(Enum):
    ANY_WORD, ALL_WORDS, ONE_PHRASE, PROSE, FORMAL = auto(), auto(), auto(), auto(), auto()


def rank_many(
    queries: Sequence[str],
    request: Request,
    operators: bool | None,
    ranker: Ranker,
    planning: Planning,
) -> tuple[Array, Array]:
    model = ranker.model
    shape = (len(queries), max(min(request.k, model.index.page_count), 1))
    pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
    routes = _routes(queries, model, planning.adds_nothing(request, model), operators)
    for route, numbers in routes.items():
        step = len(numbers) if route is Route.ANY_WORD else RANKED_AT_ONCE
        step = 1 if model.scores_termsets else step  # whose sets' postings take more room
        for first in range(0, len(numbers), step):
            ours = numbers[first : first + step]
            ranking = _rank(route, [queries[n] for n in ours], request, ranker, planning)
            pages[ours], scores[ours] = ranking.pages, ranking.scores
    return pages, scores


def _routes(
    queries: Sequence[str], model: Model, is_plain: bool, operators: bool | None
) -> dict[Route, list[int]]:
    routes: dict[Route, list[int]] = {route: [] for route in Route}
    needs_no_pairs = is_plain and not model.rewards_nearness
    prose = routes[Route.ANY_WORD if needs_no_pairs else Route.PROSE]
    all_words, one_phrase = routes[Route.ALL_WORDS], routes[Route.ONE_PHRASE]
    for number, query in enumerate(queries):
        if operators is False:
            prose.append(number)
        elif needs_no_pairs and PHRASE.fullmatch(query):
            one_phrase.append(number)
        elif is_plain and " AND " in query and CONJUNCTION.fullmatch(query):
            all_words.append(number)
        elif operators or (parser.SYNTAX.search(query) and not parser.is_prose(query)):
            routes[Route.FORMAL].append(number)
        else:
            prose.append(number)
    return {route: numbers for route, numbers in routes.items() if numbers}


def _rank(
    route: Route, queries: list[str], request: Request, ranker: Ranker, planning: Planning
) -> Ranking:
    if route in (Route.PROSE, Route.FORMAL):
        plans = planning.plans(queries, request, ranker, is_formal=route is Route.FORMAL)
        return ranker.rank(plans, request.k)
    if route is Route.ALL_WORDS:
        queries = [query.replace(" AND ", " ") for query in queries]
    tokens = tokenise_texts(queries, is_query=True)
    if route is Route.ONE_PHRASE:
        return ranker.rank_batch(batch.of_phrases(tokens), request.k)
    of_words = batch.of_all_words if route is Route.ALL_WORDS else batch.of_any_words
    return ranker.rank_batch(of_words(tokens, ranker.model.stop_words), request.k)
