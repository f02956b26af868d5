"""Find the pages that match a query's operators, as a bit for each page."""

import numpy as np

from webmill.kernel import Array, inline, kernel, unsigned
from webmill.search.scoring.batch import Programs
from webmill.search.scoring.lists import RANGE, Lists
from webmill.search.syntax.clauses import AND, EVERY_PAGE, OR


def match_pages(programs: Programs | None, table: Array, lists: Lists, page_count: int) -> Array:
    """For each program, a mask for each range of pages. The table has each clause's lists."""
    matches = np.zeros((len(programs.starts) - 1 if programs else 0, lists.page_ranges), np.uint16)
    if programs:
        first_ranges, numbers, _, masks, _, _ = lists.arrays
        _run(*programs, table, page_count, first_ranges, numbers, masks, matches)
    return matches


def as_flags(matches: Array, page_count: int) -> Array:
    return np.unpackbits(matches.view(np.uint8), -1, page_count, "little").view(bool)


@kernel
def _run(
    starts: Array,
    steps: Array,
    table: Array,
    page_count: int,
    first_ranges: Array,
    numbers: Array,
    masks: Array,
    matches: Array,
) -> None:
    size = matches.shape[1]
    stack = np.empty((_depth(starts, steps), size), np.uint16)
    for query in range(len(matches)):
        top = -1
        for at in range(starts[query], starts[query + 1]):
            step = steps[at]
            top += 1 if step >= EVERY_PAGE else -1
            ours = stack[top] if top else matches[query]
            if step >= 0:
                _unite(table[step], first_ranges, numbers, masks, ours)
            elif step == EVERY_PAGE:
                for r in range(size):
                    ours[r] = np.uint16(0xFFFF)
                ours[size - 1] = (1 << page_count % RANGE) - 1
            else:
                _combine(ours, step, stack[top + 1])


@inline
def _depth(starts: Array, steps: Array) -> int:
    deepest = 1
    for query in range(starts.size - 1):
        depth = 0
        for at in range(starts[query], starts[query + 1]):
            depth += 1 if steps[at] >= EVERY_PAGE else -1
            deepest = max(deepest, depth)
    return deepest


@inline
def _combine(ours: Array, operator: int, theirs: Array) -> None:
    if operator == OR:
        for r in range(ours.size):
            ours[r] |= theirs[r]
    else:
        flipped = np.uint16(0 if operator == AND else 0xFFFF)
        for r in range(ours.size):
            ours[r] &= theirs[r] ^ flipped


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
