"""Find phrases among ascending runs of occurrences."""

import numpy as np

from webmill.kernel import Array, grown, inline, kernel, signed, unsigned

STRIDE = 16  # occurrences that one vector instruction compares
LEAP = 2  # passing over fewer occurrences than this saves nothing

# A row of the result: a phrase, a page, and its counts in the page's opening field and in the rest.
PHRASE, PAGE, OPENING, REST = range(4)


@kernel
def count_phrases(
    phrase_starts: Array,
    terms: Array,
    slops: Array,
    laid: Array,
    bounds: Array,
    layout: tuple[Array, Array, Array, Array],
) -> Array:
    """Return a row for each phrase and page that has it, flattened.

    Phrase p has the places from phrase_starts[p] on, and place i is terms[i, s] to stemmer s. Term
    t stands at laid[bounds[t]:bounds[t + 1]]. Stemmers that agree on a phrase share one pass.
    """
    starts, opening_ends, page_stemmers, stemmer_spans = layout
    rows, size = np.empty(1024, np.int64), 0
    found, leaders = np.empty(1024, laid.dtype), np.empty(terms.shape[1], np.int64)
    runs = np.empty((terms.shape[0], 3), np.int64)
    for phrase in range(slops.size):
        places = terms[phrase_starts[phrase] : phrase_starts[phrase + 1]]
        ours = runs[: len(places)]
        _group_stemmers(places, leaders)
        for stemmer in range(leaders.size):
            if leaders[stemmer] != stemmer:
                continue
            low, high = 1 << 62, 0
            for other in range(stemmer, leaders.size):
                if leaders[other] == stemmer:
                    low, high = (
                        min(low, stemmer_spans[other, 0]),
                        max(high, stemmer_spans[other, 1]),
                    )
            least, total = 1 << 62, 0
            for i in range(len(places)):
                ours[i, 0], ours[i, 1] = bounds[places[i, stemmer]], bounds[places[i, stemmer] + 1]
                least, total = min(least, ours[i, 1] - ours[i, 0]), total + ours[i, 1] - ours[i, 0]
            if found.size < (least if slops[phrase] < 0 else total):
                found = np.empty(2 * (least if slops[phrase] < 0 else total), laid.dtype)
            if slops[phrase] < 0:
                count = _in_order(laid, ours, low, high, found)
            else:
                count = _near(laid, ours, len(places) - 1 + slops[phrase], starts, found)
            if size + 4 * min(count, starts.size) > rows.size:
                rows = grown(rows, size + 4 * min(count, starts.size))
            after, end, is_ours = 0, 0, False
            for place in found[:count]:
                if place >= end:
                    after = _first_at_least(starts, after, starts.size, signed(place) + 1)
                    end, is_ours = (
                        signed(starts[after]),
                        leaders[page_stemmers[after - 1]] == stemmer,
                    )
                    if is_ours:
                        rows[size + PHRASE], rows[size + PAGE] = phrase, after - 1
                        rows[size + OPENING], rows[size + REST], size = 0, 0, size + 4
                if is_ours:
                    rows[size - 4 + OPENING + (place >= opening_ends[after - 1])] += 1
    return rows[:size]


@inline
def _group_stemmers(places: Array, leaders: Array) -> None:
    """Give each stemmer the first that reads the phrase as it does, or -1 if a term is absent."""
    for stemmer in range(leaders.size):
        leaders[stemmer] = stemmer
        for i in range(len(places)):
            if not places[i, stemmer]:
                leaders[stemmer] = -1
        for other in range(stemmer):
            if leaders[other] == other and leaders[stemmer] == stemmer:
                agree = True
                for i in range(len(places)):
                    agree &= places[i, other] == places[i, stemmer]
                leaders[stemmer] = other if agree else stemmer


@inline
def _in_order(laid: Array, runs: Array, low: int, high: int, found: Array) -> int:
    """Intersect the runs (first, end) from the shortest up, between the positions low and high."""
    anchor, count = -1, 0
    for i in range(len(runs)):
        runs[i, 2] = runs[i, 1] - runs[i, 0]
    for turn in range(len(runs)):
        place = 0
        for i in range(len(runs)):
            place = i if runs[i, 2] < runs[place, 2] else place
        runs[place, 2] = 1 << 62
        if turn == 0:
            anchor = place
            runs[place, 0] = _first_at_least(laid, runs[place, 0], runs[place, 1], low)
            runs[place, 1] = _first_at_least(laid, runs[place, 0], runs[place, 1], high)
        else:
            ours = laid[runs[anchor, 0] : runs[anchor, 1]] if turn == 1 else found[:count]
            count = _followed_by(ours, laid[runs[place, 0] : runs[place, 1]], place - anchor, found)
    return count


@inline
def _followed_by(ours: Array, theirs: Array, distance: int, kept: Array) -> int:
    """Keep our occurrences that have one of theirs at a distance, which may be negative."""
    count = at = i = 0
    while i < ours.size:
        place, i = ours[unsigned(i)], i + 1
        at = _first_at_least(theirs, at, theirs.size, signed(place) + distance)
        if at == theirs.size:
            break
        possible = signed(theirs[unsigned(at)]) - distance
        kept[unsigned(count)] = place
        count += possible == place
        if i + LEAP < ours.size and ours[unsigned(i + LEAP)] < possible:
            i = _first_at_least(ours, i + LEAP, ours.size, possible)
    return count


@inline
def _near(laid: Array, runs: Array, widest: int, starts: Array, found: Array) -> int:
    """Find stretches of a page that have every term within widest positions, and do not overlap."""
    for t in range(len(runs)):  # the first use of a term stands for them all
        runs[t, 2] = 0
        for first_use in range(t + 1):
            if runs[first_use, 0] == runs[t, 0]:
                runs[first_use, 2] += 1
                break
    count = after = 0
    while True:
        first, last, leader = 1 << 62, 0, 0
        for t in range(len(runs)):
            at, end, uses = runs[t, 0], runs[t, 1], runs[t, 2]
            if at + uses > end:
                return count
            if uses:
                last = max(last, signed(laid[at + uses - 1]))
                if laid[at] < first:
                    first, leader = signed(laid[at]), t
        if last - first <= widest:
            after = _first_at_least(starts, after, starts.size, first + 1)
            if last < starts[after]:
                found[count], count = first, count + 1
                for t in range(len(runs)):
                    if runs[t, 2]:
                        runs[t, 0] = _first_at_least(laid, runs[t, 0], runs[t, 1], last + 1)
                continue
        runs[leader, 0] = _first_at_least(laid, runs[leader, 0] + 1, runs[leader, 1], last - widest)


@inline
def _first_at_least(values: Array, at: int, end: int, wanted: int) -> int:
    """Gallop ahead from at, halve what is left down to a stride, and count without branches."""
    step = STRIDE
    while at + step < end and values[unsigned(at + step)] < wanted:
        at, step = at + step, 2 * step
    while step > STRIDE:
        step >>= 1
        at += step * ((values[unsigned(min(at + step, end - 1))] < wanted) & (at + step < end))
    below = 0
    if at + STRIDE <= end:
        for i in range(STRIDE):
            below += values[unsigned(at + i)] < wanted
    else:
        for i in range(at, end):
            below += values[unsigned(i)] < wanted
    return at + below
