"""Find the best pages for each query, exactly, without scoring most of them.

The maxima of the query's terms in a range of pages add up to a bound on any score there. The most
promising ranges are scored first; after them, few bounds reach the worst score that is kept.
"""

import numpy as np

from webmill.kernel import Array, inline, kernel, signed, trailing_zeros, unsigned
from webmill.search.scoring.heap import SMALLEST, beats, keep_best, next_reaching, sort_best_first
from webmill.search.scoring.lists import RANGE, Lists

NOTHING = np.float32(0)


def top_pages(
    queries: tuple[Array, Array, Array], matches: Array, lists: Lists, k: int
) -> tuple[Array, Array]:
    """A row of pages and of scores for each query: best first, ties by page, then scores of 0.

    The queries are starts, lists and weights. If `matches` has rows, each is held to its own.
    """
    starts = queries[0]
    shape, longest = (len(starts) - 1, k), (starts[1:] - starts[:-1]).max(initial=0)
    pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
    # entries[t, r] is 1 + the place of range r among the ranges of the query's sparse list t.
    entries = np.zeros((longest, lists.page_ranges), np.uint32)
    bounds, in_range = np.zeros(lists.page_ranges + RANGE, np.float32), np.zeros(RANGE, np.float32)
    room = entries, bounds, in_range, np.zeros(k, np.int64), np.zeros(k, np.float32)
    _top_pages(*queries, matches, lists.arrays, room, pages, scores)
    return pages, scores


@kernel
def _top_pages(
    starts: Array,
    all_terms: Array,
    all_weights: Array,
    matches: Array,
    lists: tuple[Array, ...],
    room: tuple[Array, ...],
    best_pages: Array,
    best_scores: Array,
) -> None:
    """Bounds and scores add the same terms in one order, so no score is rounded above its bound."""
    first_ranges, range_numbers, range_maxima, _, _, _ = lists
    entries, bounds, scores, leaders, leader_bounds = room
    k, range_count = leaders.size, entries.shape[1]
    for query in range(len(best_pages)):
        terms = all_terms[starts[query] : starts[query + 1]]
        weights = all_weights[starts[query] : starts[query + 1]]
        _bound(terms, weights, first_ranges, range_numbers, range_maxima, bounds, entries)
        if len(matches):
            for r in range(range_count):
                bounds[r] = max(bounds[r], SMALLEST) if matches[query, r] else NOTHING
        for n in range(k):
            leader_bounds[n] = 0
        for first in range(0, range_count, RANGE):
            keep_best(bounds, first, first, leader_bounds, leaders)
        sort_best_first(leader_bounds, leaders, k)

        pages, kept = best_pages[query], best_scores[query]
        turn = first = 0
        while first < range_count:
            if turn < k:
                number, turn = leaders[turn], turn + 1
            else:
                number = first = next_reaching(bounds, first, range_count, kept[0])
            bound, bounds[number] = bounds[number], 0
            if bound > 0 and beats(bound, number * RANGE, kept[0], pages[0]):
                _score(number, terms, weights, entries, lists, scores)
                if len(matches):
                    for place in range(RANGE):
                        is_match = matches[query, number] >> place & 1
                        scores[place] = max(scores[place], SMALLEST) if is_match else NOTHING
                keep_best(scores, 0, number * RANGE, kept, pages)
        sort_best_first(kept, pages, k)
        if query + 1 < len(best_pages):
            _clear(terms, first_ranges, range_numbers, bounds, entries)


@inline
def _clear(
    terms: Array, first_ranges: Array, numbers: Array, bounds: Array, entries: Array
) -> None:
    range_count = entries.shape[1]
    for r in range(range_count):
        bounds[r] = 0
    for t in range(terms.size):
        first, end = first_ranges[terms[t]], first_ranges[terms[t] + 1]
        if end - first < range_count // RANGE:
            for entry in range(first, end):
                entries[t, numbers[entry]] = 0
        elif end - first < range_count:
            for r in range(range_count):
                entries[t, r] = 0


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
    lists: tuple[Array, ...],
    scores: Array,
) -> None:
    first_ranges, _, _, masks, first_postings, impacts = lists
    for place in range(RANGE):
        scores[place] = 0
    for t in range(terms.size):
        first, weight = first_ranges[terms[t]], weights[t]
        if first_ranges[terms[t] + 1] - first == entries.shape[1]:
            start = first_postings[first] + number * RANGE
            for place in range(RANGE):
                scores[place] += weight * impacts[unsigned(start + place)]
        elif entries[t, number]:
            entry = first + entries[t, number] - 1
            mask, posting = signed(masks[entry]), first_postings[entry]
            while mask:
                scores[unsigned(trailing_zeros(mask))] += weight * impacts[unsigned(posting)]
                mask, posting = mask & (mask - 1), posting + 1
