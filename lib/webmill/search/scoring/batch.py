"""Some queries as the flat arrays that are ranked: from plans, or straight from their words."""

from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of
from webmill.kernel import Array
from webmill.search.syntax.clauses import AND, Clause, Phrase, Plan
from webmill.search.syntax.planner import STOP_WORD_WEIGHT, check_length
from webmill.text.analyser import Tokens


class Programs(NamedTuple):
    """Query q has steps[starts[q]:starts[q + 1]]: operators, and the numbers of clauses."""

    starts: Array
    steps: Array


class Batch(NamedTuple):
    clauses: Sequence[Clause]
    starts: Array
    """Query q scores the clauses numbered scored[starts[q]:starts[q + 1]]."""
    scored: Array
    boosts: Array
    programs: Programs | None
    """Without any, a page matches if it has a scored clause."""


def of_plans(plans: Sequence[Plan]) -> Batch:
    numbers: dict[Clause, int] = {}
    number = numbers.setdefault
    scored = [number(clause, len(numbers)) for plan in plans for clause, _ in plan.scored]
    boosts = [boost for plan in plans for _, boost in plan.scored]
    programs = [plan.steps for plan in plans]
    steps = [
        step if isinstance(step, int) else number(step, len(numbers))
        for program in programs
        for step in program
    ]
    return Batch(
        list(numbers),
        offsets_of([len(plan.scored) for plan in plans]),
        np.array(scored, np.int64),
        np.array(boosts, float),
        Programs(offsets_of([*map(len, programs)]), np.array(steps, np.int64)),
    )


def of_any_words(tokens: Tokens, stop_words: Container[str]) -> Batch:
    check_length(int(np.diff(tokens.offsets).max(initial=0)))
    is_stop_word = np.fromiter(map(stop_words.__contains__, tokens.words), bool)
    boosts = np.where(is_stop_word, STOP_WORD_WEIGHT, 1)[tokens.spelling]
    return Batch(tokens.words, tokens.offsets, tokens.spelling.astype(np.int64), boosts, None)


def of_all_words(tokens: Tokens, stop_words: Container[str]) -> Batch:
    """Each query has a word or more. AND follows each but the first."""
    batch = of_any_words(tokens, stop_words)
    steps = np.full(2 * len(batch.scored), AND)
    steps[::2] = batch.scored
    starts = 2 * batch.starts - np.arange(len(batch.starts))
    return batch._replace(programs=Programs(starts, np.delete(steps, 2 * batch.starts[:-1] + 1)))


def of_phrases(tokens: Tokens) -> Batch:
    """Each query is one phrase."""
    words = tuple(map(tokens.words.__getitem__, tokens.spelling.tolist()))
    phrases = [Phrase(words[first:end]) for first, end in pairwise(tokens.offsets.tolist())]
    starts = np.arange(len(phrases) + 1)
    return Batch(phrases, starts, starts[:-1], np.ones(len(phrases)), None)
