"""Find the best pages for each query, exactly, without scoring most of them.

The maxima of the query's terms in a range of pages add up to a bound on any score there. The most
promising ranges are scored first; after them, few bounds reach the worst score that is kept.
"""

import numpy as np

from webmill.kernel import Array, floats_at_least, inline, kernel, signed, trailing_zeros, unsigned
from webmill.search.lists import RANGE

SMALLEST = np.finfo(np.float32).tiny


@kernel
def top_pages(
    query_starts: Array,
    query_terms: Array,
    query_weights: Array,
    range_count: int,
    best_pages: Array,
    best_scores: Array,
    first_ranges: Array,
    range_numbers: Array,
    range_maxima: Array,
    first_postings: Array,
    places: Array,
    impacts: Array,
) -> None:
    """Fill a row of best_pages and best_scores for each query: best first, ties by page, then 0s.

    Bounds and scores add the same terms in the same order, so rounding never puts a score above
    its bound.
    """
    k, longest = best_pages.shape[1], 0
    for query in range(query_starts.size - 1):
        longest = max(longest, query_starts[query + 1] - query_starts[query])
    bounds, scores = np.zeros(range_count + RANGE, np.float32), np.zeros(RANGE, np.float32)
    leaders, leader_bounds = np.zeros(k, np.int64), np.zeros(k, np.float32)
    # entries[t, r] is 1 + the place of range r among the ranges of the query's sparse list t.
    entries = np.zeros((longest, range_count), np.uint32)

    for query in range(query_starts.size - 1):
        ours = slice(query_starts[query], query_starts[query + 1])
        terms, weights = query_terms[ours], query_weights[ours]
        _bound(terms, weights, first_ranges, range_numbers, range_maxima, bounds, entries)
        leader_bounds[:] = 0
        for first in range(0, range_count, RANGE):
            _keep_best(bounds, first, first, leader_bounds, leaders)
        _sort_best_first(leader_bounds, leaders, k)

        pages, kept = best_pages[query], best_scores[query]
        turn = first = 0
        while first < range_count:
            if turn < k:
                number, turn = leaders[turn], turn + 1
            else:
                number = first = _next_reaching(bounds, first, range_count, kept[0])
            bound, bounds[number] = bounds[number], 0
            if bound > 0 and _beats(bound, number * RANGE, kept[0], pages[0]):
                _score(
                    number,
                    terms,
                    weights,
                    entries,
                    first_ranges,
                    first_postings,
                    places,
                    impacts,
                    scores,
                )
                _keep_best(scores, 0, number * RANGE, kept, pages)
        _sort_best_first(kept, pages, k)

        bounds[:] = 0
        for t in range(terms.size):
            if first_ranges[terms[t] + 1] - first_ranges[terms[t]] < range_count:
                entries[t] = 0


@inline
def _bound(
    terms: Array,
    weights: Array,
    first_ranges: Array,
    numbers: Array,
    maxima: Array,
    bounds: Array,
    entries: Array,
) -> None:
    for t in range(terms.size):
        first, weight = unsigned(first_ranges[terms[t]]), weights[t]
        count = unsigned(first_ranges[terms[t] + 1]) - first
        if count == entries.shape[1]:
            for n in range(count):
                bounds[n] += weight * maxima[first + n]
        else:
            for n in range(count):
                bounds[numbers[first + n]] += weight * maxima[first + n]
                entries[unsigned(t), numbers[first + n]] = n + 1


@inline
def _score(
    number: int,
    terms: Array,
    weights: Array,
    entries: Array,
    first_ranges: Array,
    first_postings: Array,
    places: Array,
    impacts: Array,
    scores: Array,
) -> None:
    for place in range(RANGE):
        scores[place] = 0
    for t in range(terms.size):
        first, weight = first_ranges[terms[t]], weights[t]
        if first_ranges[terms[t] + 1] - first == entries.shape[1]:
            start = first_postings[first] + number * RANGE
            for place in range(RANGE):
                scores[place] += weight * impacts[unsigned(start + place)]
        elif entries[t, number]:
            entry = first + entries[t, number]
            for i in range(unsigned(first_postings[entry - 1]), unsigned(first_postings[entry])):
                scores[places[i]] += weight * impacts[i]


@inline
def _reaching(values: Array, first: int, least: float) -> np.uint64:
    """A bit for each of the RANGE values from first on that is above 0 and at least so large."""
    return np.uint64(floats_at_least(signed(values.ctypes.data) + 4 * first, max(least, SMALLEST)))


@inline
def _next_reaching(bounds: Array, first: int, end: int, least: float) -> int:
    for start in range(first, end, RANGE):
        if _reaching(bounds, start, least):
            return start + signed(trailing_zeros(_reaching(bounds, start, least)))
    return end


@inline
def _keep_best(values: Array, first: int, first_name: int, kept: Array, names: Array) -> None:
    """Offer RANGE values, whose names count up, to a heap of the best."""
    offered = _reaching(values, first, kept[0])
    while offered:
        place = trailing_zeros(offered)
        offered &= offered - np.uint64(1)
        if _beats(values[first + place], first_name + place, kept[0], names[0]):
            _replace_worst(kept, names, kept.size, values[first + place], first_name + place)


@inline
def _beats(score: float, page: int, other_score: float, other_page: int) -> bool:
    return score > other_score or (score == other_score and page < other_page)


@inline
def _replace_worst(scores: Array, pages: Array, size: int, score: float, page: int) -> None:
    """The first size entries are a heap with the worst at its root."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _beats(scores[child], pages[child], scores[child + 1], pages[child + 1])
        if not _beats(score, page, scores[child], pages[child]):
            break
        scores[at], pages[at], at = scores[child], pages[child], child
    scores[at], pages[at] = score, page


@inline
def _sort_best_first(scores: Array, pages: Array, size: int) -> None:
    for last in range(size - 1, 0, -1):
        score, page = scores[last], pages[last]
        scores[last], pages[last] = scores[0], pages[0]
        _replace_worst(scores, pages, last, score, page)
