"""Plans for the two commonest formal queries, made without a tree: a AND b, and "a b"."""

import re
from collections.abc import Sequence

from webmill.search.clauses import AND, Clause, Phrase, Plan
from webmill.search.model import Model
from webmill.search.planner import STOP_WORD_WEIGHT, words_of

_WORD = "[a-z0-9][A-Za-z0-9]*"  # never an operator
CONJUNCTION = re.compile(f"{_WORD}(?: AND {_WORD}){{1,31}}")
PHRASE = re.compile('"[A-Za-z0-9]+(?: [A-Za-z0-9]+){1,31}"')


def has_shortcut(typed: str, model: Model) -> bool:
    if typed.startswith('"'):
        return not model.rewards_nearness and bool(PHRASE.fullmatch(typed))
    return bool(CONJUNCTION.fullmatch(typed))


def plan_shortcuts(queries: Sequence[str], model: Model) -> list[Plan]:
    """The plans that the planner would make."""
    texts = [typed if typed[0] == '"' else typed.replace(" AND ", " ") for typed in queries]
    words_by_text, plans = words_of(texts, is_query=True), []
    for text in texts:
        words = words_by_text[text]
        if text[0] == '"':
            plans.append(Plan([phrase := Phrase(words)], [(phrase, 1.0)], False))
            continue
        program: list[Clause | int] = [AND] * (2 * len(words) - 1)
        program[0], program[1::2] = words[0], words[1:]
        scored: list[tuple[Clause, float]] = [
            (word, STOP_WORD_WEIGHT if word in model.stop_words else 1.0) for word in words
        ]
        plans.append(Plan(program, scored, False))
    return plans
