"""Find the pages that match a query's operators, as a bit for each page."""

import numpy as np

from webmill.kernel import Array, count_ones, inline, kernel, signed, unsigned
from webmill.search.clauses import AND, AND_NOT, EVERY_PAGE, OR
from webmill.search.lists import RANGE


@kernel
def match_pages(
    starts: Array,
    programs: Array,
    clause_lists: Array,
    page_count: int,
    lists: tuple[Array, ...],
    matches: Array,
) -> None:
    """Fill a row of matches, which start as zeros, for each program."""
    first_ranges, numbers, _, masks, _, _ = lists
    stack = np.empty((stack_depth(starts, programs), matches.shape[1]), np.uint16)
    for query in range(starts.size - 1):
        program = programs[starts[query] : starts[query + 1]]
        if program.size:
            run_program(program, clause_lists, page_count, first_ranges, numbers, masks, stack)
            for r in range(matches.shape[1]):
                matches[query, r] = stack[0, r]


@inline
def stack_depth(starts: Array, programs: Array) -> int:
    deepest = 1
    for query in range(starts.size - 1):
        depth = 0
        for at in range(starts[query], starts[query + 1]):
            depth += 1 if programs[at] >= EVERY_PAGE else -1
            deepest = max(deepest, depth)
    return deepest


@inline
def run_program(
    program: Array,
    clause_lists: Array,
    page_count: int,
    first_ranges: Array,
    numbers: Array,
    masks: Array,
    stack: Array,
) -> int:
    """Leave the matches in stack[0], a mask for each range, and return how many there are."""
    top, size = -1, stack.shape[1]
    for step in program:
        top += 1 if step >= EVERY_PAGE else -1
        ours = stack[top]
        if step >= 0:
            _unite(clause_lists[step], first_ranges, numbers, masks, ours)
        elif step == EVERY_PAGE:
            for r in range(size):
                ours[r] = (1 << min(page_count - r * RANGE, RANGE)) - 1
        else:
            theirs = stack[top + 1]
            if step == AND:
                for r in range(size):
                    ours[r] &= theirs[r]
            elif step == OR:
                for r in range(size):
                    ours[r] |= theirs[r]
            elif step == AND_NOT:
                for r in range(size):
                    ours[r] &= ~theirs[r]
    total = 0
    for r in range(size):
        total += count_ones(signed(stack[0, r]))
    return total


@inline
def _unite(lists: Array, first_ranges: Array, numbers: Array, masks: Array, out: Array) -> None:
    for r in range(out.size):
        out[r] = np.uint16(0)
    for number in lists:
        first = unsigned(first_ranges[number])
        count = unsigned(first_ranges[number + 1]) - first
        if count == out.size:
            for r in range(count):
                out[r] |= masks[first + r]
        else:
            for r in range(count):
                out[numbers[first + r]] |= masks[first + r]
