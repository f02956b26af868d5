"""Say what comes of reading some pages in order: why each is there, and what stays open."""

from collections.abc import Mapping, Sequence

from webmill.assist import beam
from webmill.assist.goal import Goal
from webmill.assist.operators import Operator
from webmill.assist.plans import ReadingPlan, Step
from webmill.search.index import Index


def account_of(
    pages: Sequence[int], goal: Goal, operators: Mapping[int, Operator], index: Index
) -> ReadingPlan:
    node, words = goal.start, dict(goal.words)
    needers: dict[str, list[int]] = {}
    steps: list[Step] = []
    for number, page in reversed(list(enumerate(pages, 1))):
        operator = operators[page]
        met = beam.explained(node, operator)
        explains = tuple(map(words.__getitem__, met))
        needed_by = tuple(sorted({n for term in met for n in needers.pop(term, [])}))
        teaches, assumes = (
            tuple(map(operator.words.__getitem__, terms))
            for terms in (operator.effects, operator.conditions)
        )
        why = explains, needed_by, _reason(explains, needed_by, number == len(pages))
        heading = index.ids[page].as_py(), *index.pages.heading(page)
        steps.insert(0, Step(*heading, *why, teaches, assumes))
        node = beam.prepend(node, page, operator, goal.known)
        words = {**operator.words, **words}
        for term in operator.conditions:
            needers.setdefault(term, []).append(number)
    return ReadingPlan(goal.concept, steps, tuple(words[term] for term in node.heaviest))


def _reason(explains: Sequence[str], needed_by: Sequence[int], is_last: bool) -> str:
    if not explains:
        return "A hit for the concept." if is_last else "Explains nothing that is needed later."
    if not needed_by:
        return f"The page on the concept: {' '.join(explains)}."
    if len(needed_by) == 1:
        return f"Explains {_listed(explains)}, which step {needed_by[0]} assumes."
    return f"Explains {_listed(explains)}, which steps {_listed(needed_by)} assume."


def _listed(items: Sequence[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last
