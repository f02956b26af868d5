"""Score a query's words by their termsets, as the set-based model does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.kernel import Array
from webmill.search.hits import Share
from webmill.search.model import QueryTerms
from webmill.search.rewriting.termsets import Miner, Postings, Termsets, of_kind
from webmill.search.scoring.ranker import Ranker
from webmill.search.syntax.clauses import AND, Bonus, Phrase, Plan

MAX_TERMS = 64  # the rarest; a longer query's others count singly
LONG_QUERY = 12
SHARES_SHOWN = 20


@dataclass(frozen=True, eq=False)
class SetScores(Bonus):
    found: Sequence[Termsets]
    weights: Sequence[Array]
    """Of each of those sets."""

    def shares(self, page: int, score: float) -> list[Share]:
        words, shares = list(self.words), []
        for (sets, (starts, pages, impacts)), weights in zip(self.found, self.weights, strict=True):
            for at in np.flatnonzero(pages == page):
                row = starts.searchsorted(at, "right") - 1
                name = " + ".join(words[term] for term in sets[row])
                shares.append(Share(name, "termset", float(weights[row] * impacts[at])))
        shares = sorted((s for s in shares if s.score), key=lambda share: -share.score)
        rest = sum(share.score for share in shares[SHARES_SHOWN:])
        return shares[:SHARES_SHOWN] + [Share(None, "other termsets", rest)] * bool(rest)


def by_termsets(plan: Plan, ranker: Ranker) -> Plan:
    """Put the scores of termsets in place of those of words. A phrase is one set already."""
    model, uses = ranker.model, _terms(plan, ranker)
    if len(uses) < 2:
        return plan
    words = [str(plan.scored[places[0]][0]) for places in uses]
    counts = np.array([*map(len, uses)], float)
    boosts = np.array([sum(plan.scored[n][1] for n in places) for places in uses]) / counts
    postings = _postings(words, ranker)
    miner = Miner(postings, model.index.page_count)
    found, shares = (
        ([miner.whole()], [np.ones(1)]) if _is_conjunction(plan) else _mined(miner, words, ranker)
    )

    weights, scores = [], np.zeros(model.index.page_count)
    for (sets, (starts, pages, impacts)), share in zip(found, shares, strict=True):
        terms = QueryTerms(np.zeros(len(sets), int), np.diff(starts).clip(1), counts[sets].min(1))
        weights.append(model.weights(terms) * boosts[sets].mean(axis=1) * share)
        scores += np.bincount(pages, weights[-1][owners(starts)] * impacts, len(scores))
    pages, total = np.flatnonzero(scores).astype(np.uint32), float(boosts @ counts)
    marked = model.weights(QueryTerms(np.zeros(len(uses), int), np.diff(postings[0]), counts))
    bonus = SetScores(
        "termsets",
        pages,
        scores[pages] / total,
        found,
        weights,
        words=dict(zip(words, marked.tolist(), strict=True)),
    )
    replaced = {place for places in uses for place in places}
    scored = [pair for place, pair in enumerate(plan.scored) if place not in replaced]
    return plan._replace(scored=[*scored, (bonus, total)])


def _postings(words: list[str], ranker: Ranker) -> Postings:
    pages, impacts = zip(*ranker.words.postings(words), strict=True)
    starts = offsets_of([*map(len, pages)])
    return starts, np.concatenate(pages).astype(np.uint32), np.concatenate(impacts)


def _mined(miner: Miner, words: list[str], ranker: Ranker) -> tuple[list[Termsets], list[Array]]:
    """The sets of each size, and the share of its weight that each set keeps."""
    settings, has_positions = ranker.model.settings, ranker.model.index.has_positions
    window = settings.termset_window if has_positions else 0
    near = partial(_near, words, window, ranker) if window else None
    max_size = min(settings.termset_size, window or len(words))
    found = miner.frequent(settings.termset_support, max_size, near)

    def share(size: int) -> float:
        """A long query has far more sets than terms, and at full weight they would drown those."""
        return min(settings.termset_weight ** (size - 1) * len(words) / comb(len(words), size), 1)

    by_length = "maximal" if len(words) > LONG_QUERY else "closed"
    singles, *larger = of_kind(
        found, by_length if settings.termsets == "auto" else settings.termsets
    )
    # A term that gives way to larger sets keeps what those lose by their share.
    shares = [is_kept * share(size) for size, is_kept in enumerate(larger, 2)]
    return found, [np.where(singles, 1, 1 - share(2)), *shares]


def _terms(plan: Plan, ranker: Ranker) -> list[list[int]]:
    """For each term that some page has, the places of its words among the scored clauses."""
    stop_words = ranker.model.stop_words
    words = {
        place: word
        for place, (word, boost) in enumerate(plan.scored)
        if isinstance(word, str) and boost and word not in stop_words
    }
    uses = defaultdict(list)
    for place, lists in zip(words, ranker.words.lists_of([*words.values()]), strict=True):
        if lists:
            uses[lists].append(place)
    df = ranker.words.lists.df
    rarest = set(sorted(uses, key=lambda lists: df[[*lists]].sum())[:MAX_TERMS])
    return [places for lists, places in uses.items() if lists in rarest]


def _is_conjunction(plan: Plan) -> bool:
    """Whether it demands every word that it scores."""
    only_and = all(step == AND for step in plan.program if isinstance(step, int))
    return only_and and all(clause in plan.program for clause, _ in plan.scored)


def _near(words: Sequence[str], window: int, ranker: Ranker, sets: Array) -> Postings:
    slop = window - sets.shape[1]
    return ranker.sources.phrase_postings(
        [Phrase(tuple(words[term] for term in row), slop=slop) for row in sets.tolist()]
    )
