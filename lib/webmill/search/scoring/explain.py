"""Take the scores of some hits apart, by term and by field."""

import numpy as np

from webmill.kernel import Array
from webmill.search.hits import Share
from webmill.search.scoring.ranker import Ranker
from webmill.search.syntax.clauses import Bonus, Clause, Phrase, Plan
from webmill.text.fields import FIELD_NAMES


def explain(
    plan: Plan, weights: Array, pages: list[int], ranker: Ranker
) -> list[tuple[Share, ...]]:
    """A term's score is shared among the fields as they make up its weighted count."""
    model = ranker.model
    shares: dict[int, list[Share]] = {page: [] for page in pages}
    boosted = dict.fromkeys(pages, 0.0)
    for (clause, _), weight in zip(ranker.scored(plan), weights.tolist(), strict=True):
        if not weight:
            continue
        scores = {page: weight * impact for page, impact in _impacts(clause, pages, ranker)}
        if isinstance(clause, Bonus):
            for page, score in scores.items():
                shares[page] += clause.shares(page, score)
            continue
        phrase = clause if isinstance(clause, Phrase) else Phrase((str(clause),))
        _, found, counts = ranker.sources.finder.find([phrase], model.reads_anchors)
        scales = model.named_scales if phrase.field else model.scales
        for page, score in scores.items():
            own = score if model.boosts is None else score / float(model.boosts[page])
            boosted[page] += score - own
            tf = counts[:, found == page].sum(axis=1) * scales[:, page]
            parts = zip(FIELD_NAMES, (own * tf / tf.sum()).tolist(), strict=True)
            shares[page] += [Share(str(phrase), field, part) for field, part in parts if part]
    return [
        (*shares[page], *[Share(None, "pagerank", boosted[page])] * (model.boosts is not None))
        for page in pages
    ]


def _impacts(clause: Clause, pages: list[int], ranker: Ranker) -> list[tuple[int, float]]:
    """Those of the pages in which the clause has an impact, each with that impact."""
    with ranker.sources.lists_of([clause]) as [row]:
        found, impacts = ranker.words.lists.postings(row)
    kept = np.isin(found, pages) & (impacts > 0)
    return list(zip(found[kept].tolist(), impacts[kept].tolist(), strict=True))
