"""Find phrases among ascending arrays of occurrences."""

import numpy as np

from webmill.kernel import Array, inline, kernel, signed, unsigned

STRIDE = 16  # occurrences that one vector instruction compares


@kernel
def followed_by(ours: Array, theirs: Array, distance: int) -> Array:
    """Those of our occurrences that have one of theirs at this distance, which may be negative."""
    kept, count, at = np.empty(ours.size, ours.dtype), 0, 0
    for i in range(ours.size):
        wanted = signed(ours[i]) + distance
        at = _first_at_least(theirs, at, wanted)
        if at == theirs.size:
            break
        kept[unsigned(count)] = ours[i]
        count += theirs[unsigned(at)] == wanted
    return kept[:count]


@kernel
def near(occurrences: Array, bounds: Array, uses: Array, widest: int, starts: Array) -> Array:
    """Where each stretch of one page starts that has every term within widest positions.

    Term t has occurrences[bounds[t]:bounds[t + 1]], and is needed uses[t] times.
    """
    found, count, page = np.empty(occurrences.size, occurrences.dtype), 0, 0
    cursors = bounds[:-1].copy()
    while True:
        first, last, leader = 1 << 62, 0, 0
        for t in range(cursors.size):
            if cursors[t] + uses[t] > bounds[t + 1]:
                return found[:count]
            last = max(last, signed(occurrences[cursors[t] + uses[t] - 1]))
            if occurrences[cursors[t]] < first:
                first, leader = signed(occurrences[cursors[t]]), t
        if last - first <= widest:
            page = _first_at_least(starts, page, first + 1)
            if last < starts[page]:
                found[count], count = first, count + 1
        theirs = occurrences[: bounds[leader + 1]]
        cursors[leader] = _first_at_least(theirs, cursors[leader] + 1, last - widest)


@kernel
def count_by_page(
    found: Array, starts: Array, opening_ends: Array, opening: int, rest: int, field_count: int
) -> tuple[Array, Array]:
    """The pages that occurrences lie in, and their counts as fields by pages."""
    room = min(found.size, starts.size)
    pages, tallies = np.empty(room, np.uint32), np.zeros((2, room), np.uint32)
    count, after, end = 0, 0, 0
    for place in found:
        if place >= end:
            after = _first_at_least(starts, after, signed(place) + 1)
            pages[count], count, end = after - 1, count + 1, signed(starts[after])
        tallies[signed(place >= opening_ends[after - 1]), count - 1] += 1
    counts = np.zeros((field_count, count), np.uint32)
    for n in range(count):
        counts[opening, n], counts[rest, n] = tallies[0, n], tallies[1, n]
    return pages[:count], counts


@inline
def _first_at_least(values: Array, at: int, wanted: int) -> int:
    """Gallop ahead from at, halve what is left down to a stride, and count without branches."""
    step = STRIDE
    while at + step < values.size and values[unsigned(at + step)] < wanted:
        at, step = at + step, 2 * step
    while step > STRIDE:
        step >>= 1
        at += step * (values[unsigned(min(at + step, values.size - 1))] < wanted)
        at = min(at, values.size - 1)
    below = 0
    if at + STRIDE <= values.size:
        for i in range(STRIDE):
            below += values[unsigned(at + i)] < wanted
    else:
        for i in range(at, values.size):
            below += values[i] < wanted
    return at + below
