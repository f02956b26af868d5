"""Plans that come from pages: a query widened by its best hits, and the pages like a given one."""

import numpy as np

from webmill.kernel import Array
from webmill.search.model import stop_list
from webmill.search.rewriting.feedback import bags_of, neighbours_scores, telling_words
from webmill.search.scoring.ranker import Ranker
from webmill.search.syntax.clauses import AND_NOT, OR, Bonus, Plan

POOL = 100  # the hits that are compared with one another
LIKE_WORDS = 25
# A hit with 84% of the best score is trusted half as much, so a clear winner keeps the say.
TRUST_POWER = 4


def expanded(plan: Plan, ranker: Ranker) -> Plan:
    """Add the telling words of the best hits, then favour hits whose likes score well too."""
    index, settings = ranker.model.index, ranker.model.settings
    stop_words = stop_list(settings, True)
    pages, scores = _best(plan, ranker, settings.feedback_pages)
    own_weight = sum(boost for clause, boost in plan.scored)
    if not (len(pages) and own_weight):
        return plan
    bags = bags_of(index, pages, stop_words)
    words = telling_words(
        index, bags, (scores / scores[0]) ** TRUST_POWER, ranker.words.df, settings.feedback_words
    )
    scale = own_weight * settings.feedback_weight / (1 - settings.feedback_weight)
    added = [(word, scale * weight) for word, weight in words if scale]
    widening = [step for word, _ in added for step in (word, OR)] if plan.is_loose else []
    plan = plan._replace(program=[*plan.program, *widening], scored=[*plan.scored, *added])
    if not settings.neighbour_weight:
        return plan

    pages, scores = _best(plan, ranker, POOL)
    gains = neighbours_scores(bags_of(index, pages, stop_words), scores - scores[-1])
    order = pages.argsort()
    bonus = Bonus("similar hits", pages[order].astype(np.uint32), gains[order])
    return plan._replace(scored=[*plan.scored, (bonus, settings.neighbour_weight)])


def like(page: int, ranker: Ranker) -> Plan:
    """Look for a page's telling words in all the other pages."""
    index = ranker.model.index
    bags = bags_of(index, np.array([page]), stop_list(ranker.model.settings, True))
    words = telling_words(index, bags, np.ones(1), ranker.words.df, LIKE_WORDS)
    if not words:
        return Plan([], [])
    choices = [step for word, _ in words[1:] for step in (word, OR)]
    itself = Bonus("itself", np.array([page], np.uint32), np.zeros(1))
    scored = [(word, weight * len(words)) for word, weight in words]
    return Plan([words[0][0], *choices, itself, AND_NOT], [*scored], False)


def _best(plan: Plan, ranker: Ranker, k: int) -> tuple[Array, Array]:
    [pages], [scores], _, _ = ranker.rank([plan], k)
    return pages[scores > 0], scores[scores > 0].astype(float)
