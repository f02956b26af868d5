"""Take the scores of some hits apart, by term and by field."""

from webmill.kernel import Array
from webmill.search.clauses import Bonus, Phrase, Plan
from webmill.search.finder import Finder
from webmill.search.hits import Share
from webmill.search.ranker import Ranker
from webmill.text.fields import FIELD_NAMES


def explain(
    plan: Plan, weights: Array, pages: list[int], ranker: Ranker, finder: Finder
) -> list[tuple[Share, ...]]:
    """A term's score is shared among the fields as they make up its weighted count."""
    model = ranker.model
    shares: dict[int, list[Share]] = {page: [] for page in pages}
    boosted = dict.fromkeys(pages, 0.0)
    for (clause, _), weight in zip(ranker.scored(plan), weights.tolist(), strict=True):
        if not weight:
            continue
        impacts = zip(pages, ranker.impacts_in(clause, pages), strict=True)
        scores = {page: weight * impact for page, impact in impacts if impact}
        if isinstance(clause, Bonus):
            for page, score in scores.items():
                shares[page] += clause.shares(page, score)
            continue
        phrase = clause if isinstance(clause, Phrase) else Phrase((str(clause),))
        _, found, counts = finder.find([phrase], model.tables)
        for page, score in scores.items():
            own = score if model.boosts is None else score / float(model.boosts[page])
            boosted[page] += score - own
            tf = counts[:, found.searchsorted(page)] * ranker.scales(phrase)[:, page]
            parts = zip(FIELD_NAMES, (own * tf / tf.sum()).tolist(), strict=True)
            shares[page] += [Share(str(phrase), field, part) for field, part in parts if part]
    return [
        (*shares[page], *[Share(None, "pagerank", boosted[page])] * (model.boosts is not None))
        for page in pages
    ]
