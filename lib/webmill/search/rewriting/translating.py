"""Find pages in any language through the categories that a query names in one."""

import numpy as np

from webmill.categories.names import Names
from webmill.categories.tables import CATEGORY_NAMES
from webmill.search.facets import Groups
from webmill.search.model import Frequencies, Model, QueryTerms
from webmill.search.syntax.clauses import OR, Bonus, Plan


class Translator:
    def __init__(self, model: Model, groups: Groups) -> None:
        index = model.index
        self._model, self._groups = model, groups
        self._names = Names(index.read(CATEGORY_NAMES), groups.hierarchy, index.text_settings)

    def widened(self, plan: Plan) -> Plan:
        """A named category counts as one more word, which each of its pages has once."""
        words = [step for step in plan.program if isinstance(step, str)]
        if not (plan.is_loose and words):
            return plan
        model, program, scored = self._model, list(plan.program), list(plan.scored)
        for category in self._names.in_query(" ".join(words)):
            if size := len(pages := self._groups.in_category(category)):
                [weight] = model.weights(QueryTerms(np.zeros(1, int), np.array([size]), np.ones(1)))
                impacts = model.impacts(Frequencies(np.array([0, size]), pages, np.ones(size)))
                bonus = Bonus(f"category {category}", pages, weight * impacts)
                program += [bonus, OR]
                scored.append((bonus, model.settings.category_weight))
        return plan._replace(program=program, scored=scored)
