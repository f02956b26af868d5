"""Keep the best of many scores, passing over a range of them at a time."""

import numpy as np

from webmill.kernel import Array, floats_at_least, inline, signed, trailing_zeros
from webmill.search.scoring.lists import RANGE

SMALLEST = np.finfo(np.float32).tiny
"""The score of a page that matches and has none of the terms."""


def as_shown(scores: Array) -> Array:
    """A page that only a filter matches shows the score 0."""
    return np.where(scores > SMALLEST, scores, 0).astype(float)


@inline
def _reaching(values: Array, first: int, least: float) -> np.uint64:
    """A bit for each of the RANGE values from first on that is above 0 and at least so large."""
    return np.uint64(floats_at_least(signed(values.ctypes.data) + 4 * first, max(least, SMALLEST)))


@inline
def next_reaching(bounds: Array, first: int, end: int, least: float) -> int:
    for start in range(first, end, RANGE):
        if _reaching(bounds, start, least):
            return start + signed(trailing_zeros(_reaching(bounds, start, least)))
    return end


@inline
def keep_best(values: Array, first: int, first_name: int, kept: Array, names: Array) -> None:
    """Offer RANGE values, whose names count up, to a heap of the best."""
    offered = _reaching(values, first, kept[0])
    while offered:
        place = trailing_zeros(offered)
        offered &= offered - np.uint64(1)
        if beats(values[first + place], first_name + place, kept[0], names[0]):
            _replace_worst(kept, names, kept.size, values[first + place], first_name + place)


@inline
def beats(score: float, page: int, other_score: float, other_page: int) -> bool:
    return score > other_score or (score == other_score and page < other_page)


@inline
def _replace_worst(scores: Array, pages: Array, size: int, score: float, page: int) -> None:
    """The first size entries are a heap with the worst at its root."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += beats(scores[child], pages[child], scores[child + 1], pages[child + 1])
        if not beats(score, page, scores[child], pages[child]):
            break
        scores[at], pages[at], at = scores[child], pages[child], child
    scores[at], pages[at] = score, page


@inline
def sort_best_first(scores: Array, pages: Array, size: int) -> None:
    for last in range(size - 1, 0, -1):
        score, page = scores[last], pages[last]
        scores[last], pages[last] = scores[0], pages[0]
        _replace_worst(scores, pages, last, score, page)
