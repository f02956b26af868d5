"""Find the best pages for each query, exactly, without scoring most of them.

The maxima of the query's terms in a range of pages add up to a bound on any score there. The most
promising ranges are scored first; after them, few bounds reach the worst score that is kept.
"""

import numpy as np

from webmill.kernel import Array, inline, kernel, signed, trailing_zeros, unsigned
from webmill.search.heap import SMALLEST, beats, keep_best, next_reaching, sort_best_first
from webmill.search.lists import RANGE
from webmill.search.matching import run_program, stack_depth

NOTHING = np.float32(0)


@kernel
def top_pages(
    query_starts: Array,
    query_terms: Array,
    query_weights: Array,
    program_starts: Array,
    programs: Array,
    clause_lists: Array,
    page_count: int,
    best_pages: Array,
    best_scores: Array,
    totals: Array,
    lists: tuple[Array, ...],
) -> None:
    """Fill a row of best_pages and best_scores for each query: best first, ties by page, then 0s.

    A query with a program is held to the pages that match it, which are counted in totals. Bounds
    and scores add the same terms in the same order, so rounding never puts a score above its bound.
    """
    first_ranges, range_numbers, range_maxima, range_masks, _, _ = lists
    k, longest, range_count = best_pages.shape[1], 0, page_count // RANGE + 1
    for query in range(query_starts.size - 1):
        longest = max(longest, query_starts[query + 1] - query_starts[query])
    bounds, scores = np.zeros(range_count + RANGE, np.float32), np.zeros(RANGE, np.float32)
    leaders, leader_bounds = np.zeros(k, np.int64), np.zeros(k, np.float32)
    # entries[t, r] is 1 + the place of range r among the ranges of the query's sparse list t.
    entries = np.zeros((longest, range_count), np.uint32)
    stack = np.empty((stack_depth(program_starts, programs), range_count), np.uint16)
    matches = stack[0]

    for query in range(query_starts.size - 1):
        ours = slice(query_starts[query], query_starts[query + 1])
        terms, weights = query_terms[ours], query_weights[ours]
        program = programs[program_starts[query] : program_starts[query + 1]]
        if program.size:
            totals[query] = run_program(
                program, clause_lists, page_count, first_ranges, range_numbers, range_masks, stack
            )
            if not totals[query]:
                continue
        _bound(terms, weights, first_ranges, range_numbers, range_maxima, bounds, entries)
        if program.size:
            for number in range(range_count):
                bounds[number] = max(bounds[number], SMALLEST) if matches[number] else NOTHING
        leader_bounds[:] = 0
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
                if program.size:
                    for place in range(RANGE):
                        is_match = matches[number] >> place & 1
                        scores[place] = max(scores[place], SMALLEST) if is_match else NOTHING
                keep_best(scores, 0, number * RANGE, kept, pages)
        sort_best_first(kept, pages, k)

        bounds[:] = 0
        for t in range(terms.size):
            first, end = first_ranges[terms[t]], first_ranges[terms[t] + 1]
            if end - first < range_count // RANGE:
                for number in range_numbers[first:end]:
                    entries[t, number] = 0
            elif end - first < range_count:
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
