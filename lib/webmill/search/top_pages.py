"""Find the best pages for each query, exactly, without scoring most of them.

The maxima of the query's terms in a range of pages add up to a bound on any score there. The most
promising ranges are scored first; after them, few bounds reach the worst score that is kept.
"""

import numpy as np

from webmill.kernel import Array, inline, kernel
from webmill.search.lists import RANGE, RANGE_BITS


@kernel
def top_pages(
    query_starts: Array,
    query_terms: Array,
    query_weights: Array,
    page_count: int,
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
    range_count, k = (page_count >> RANGE_BITS) + 1, best_pages.shape[1]
    longest = 0
    for query in range(query_starts.size - 1):
        longest = max(longest, query_starts[query + 1] - query_starts[query])
    bounds, scores = np.zeros(range_count, np.float32), np.zeros(RANGE, np.float32)
    # entries[t, r] is term t's range r, unless it is left over from an earlier query.
    entries = np.zeros((longest, range_count), np.uint32)
    order = np.empty(range_count + k, np.int64)
    leader_bounds = np.empty(k, np.float32)

    for query in range(query_starts.size - 1):
        first, size = query_starts[query], query_starts[query + 1] - query_starts[query]
        for t in range(size):
            term, weight = query_terms[first + t], query_weights[first + t]
            for entry in range(np.uint64(first_ranges[term]), np.uint64(first_ranges[term + 1])):
                bounds[range_numbers[entry]] += weight * range_maxima[entry]
                entries[t, range_numbers[entry]] = entry

        leader_bounds[:] = 0
        for number in range(range_count):
            if bounds[number] > leader_bounds[0]:
                _replace_worst(leader_bounds, order, k, bounds[number], number)
        _sort_best_first(leader_bounds, order, k)

        pages, kept = best_pages[query], best_scores[query]
        for turn in range(k + range_count):
            if turn < k and leader_bounds[turn] == 0:
                continue
            number = order[turn] if turn < k else turn - k
            bound, bounds[number] = bounds[number], 0
            if bound == 0 or not _beats(bound, number << RANGE_BITS, kept[0], pages[0]):
                continue
            for t in range(size):
                term, weight = query_terms[first + t], query_weights[first + t]
                entry = entries[t, number]
                if (
                    first_ranges[term] <= entry < first_ranges[term + 1]
                    and range_numbers[entry] == number
                ):
                    for i in range(
                        np.uint64(first_postings[entry]), np.uint64(first_postings[entry + 1])
                    ):
                        scores[places[i]] += weight * impacts[i]
            for place in range(RANGE):
                page = (number << RANGE_BITS) + place
                if (
                    scores[place] >= kept[0]
                    and scores[place] > 0
                    and _beats(scores[place], page, kept[0], pages[0])
                ):
                    _replace_worst(kept, pages, k, scores[place], page)
                scores[place] = 0
        _sort_best_first(kept, pages, k)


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
