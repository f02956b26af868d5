"""How well a page serves a reading plan: as its last page, or to explain a word."""

from collections.abc import Mapping, Sequence

from webmill.assist.operators import TITLE_WEIGHT, Operator

MOST_APTNESS = 3
LINK_LIKENESS = 0.1  # the least that a strong need's link vouches for
LEAST_LIKENESS = 0.6  # to the goal's page, as a share of that to the nearest, or the plan strays
STRONG_NEED = 1.0
LINKED = 3  # how much more a page is worth if the one that needs the word links to it


def aptness(operator: Operator, goal: Mapping[str, str]) -> float:
    """A last page should be prose, and have the concept in its title or a heading.

    These count if they have the very word, or its plural: "generate" is no generator.
    """
    tags = [
        operator.headed.get(term, 0) / TITLE_WEIGHT
        for term, word in goal.items()
        if operator.words.get(term, "").rstrip("s") == word.rstrip("s")
    ]
    stress = sum(tags) / max(len(goal), 1)
    # "Triggers" is more about triggers than "Event triggers" is.
    subjects = [term for term in operator.effects if operator.headed.get(term) == TITLE_WEIGHT]
    focus = sum(term in goal for term in subjects) / max(len(subjects), 1)
    return float((1 + stress + focus) * operator.substance**0.5)


def subject(term: str, operator: Operator) -> float:
    """1 for the word that a page of prose is most about, by its title and by KeyGraph."""
    return (operator.effects[term] / (TITLE_WEIGHT + 1)) ** 2 * operator.substance


def closeness(
    term: str, page: int, operator: Operator, needers: Sequence[Operator], last: Operator
) -> float:
    """To the pages that need the term. Only a strong need may lead away from the goal's page."""
    found = [] if needers else [1.0]  # the goal's own word
    for needer in needers:
        likeness = needer.likeness(operator)
        is_linked = page in needer.referred[term]
        if is_linked and needer.conditions[term] >= STRONG_NEED:
            found.append(LINKED * max(likeness, LINK_LIKENESS))
        elif last.likeness(operator) >= LEAST_LIKENESS * likeness:
            found.append(likeness * (LINKED if is_linked else 1))
    return max(found, default=0)
