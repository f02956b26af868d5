"""Split frequent termsets into association rules."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, flatten, numbers, sort_order
from webmill.kernel import Array
from webmill.mining.apriori import Level, as_lists, by_size
from webmill.mining.closure import in_order, rows_of
from webmill.mining.settings import RuleSettings


class Rules(NamedTuple):
    """Rules whose antecedents have one size, and whose consequents have one size."""

    antecedents: Array
    consequents: Array
    support: Array
    confidence: Array
    lift: Array

    def take(self, rows: Array) -> "Rules":
        return Rules(*(column[rows] for column in self))

    def as_table(self, items: pa.Array) -> pa.Table:
        sides = [as_lists(self.antecedents, items), as_lists(self.consequents, items)]
        names = ["antecedent", "consequent", "support", "confidence", "lift"]
        return pa.table([*sides, self.support, self.confidence, self.lift], names)


def as_levels(termsets: pa.Table) -> tuple[list[Level], pa.Array]:
    """Number the terms of stored termsets: their levels, and the items."""
    terms, offsets = flatten(termsets["terms"])
    codes, distinct = encode(terms)
    order, place = sort_order(distinct)
    levels = by_size(place[codes].view(np.uint32), np.diff(offsets), numbers(termsets["support"]))
    return [in_order(level) for level in levels], distinct.take(order)


def rules_of(levels: list[Level], baskets: int, settings: RuleSettings) -> Iterator[Rules]:
    """Split the sets of the last level. The levels before it give the supports of their parts."""
    size = len(levels)
    longest = min(settings.max_consequent or size, size - 1)

    def support_of(sets: Array) -> Array:
        level = levels[sets.shape[1] - 1]
        return np.asarray(level.supports[rows_of(sets, level.sets)])

    def moving_on(level: Level, moved: list[int]) -> Iterator[Rules]:
        """Confidence falls with each term that moves to the consequent, so few sets go far."""
        for column in range(moved[-1] + 1 if moved else 0, size):
            columns = [*moved, column]
            antecedents = np.delete(level.sets, columns, axis=1)
            confidence = level.supports / support_of(antecedents)
            rows = np.flatnonzero(confidence >= settings.min_confidence)
            sure = Level(level.sets[rows], level.supports[rows])
            consequents = sure.sets[:, columns]
            lift = confidence[rows] * baskets / support_of(consequents)
            rules = Rules(antecedents[rows], consequents, sure.supports, confidence[rows], lift)
            yield rules.take(lift >= settings.min_lift * (1 - 1e-12))
            if len(rows) and len(columns) < longest:
                yield from moving_on(sure, columns)

    return moving_on(levels[-1], [])


def strongest_first(found: list[Rules], at_once: int) -> Iterator[Rules]:
    """Runs of rules of one shape, the surest first, and of those the commonest."""
    for width in sorted({rules.consequents.shape[1] for rules in found}):
        alike = (rules for rules in found if rules.consequents.shape[1] == width)
        joined = Rules(*map(np.concatenate, zip(*alike, strict=True)))
        order = np.lexsort((-joined.support, -joined.confidence))
        for start in range(0, len(order), at_once):
            yield joined.take(order[start : start + at_once])
