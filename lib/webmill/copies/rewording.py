"""Find reworded stretches. Rewording changes endings, order and small words, but keeps the rest."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from webmill.arrays import offsets_of
from webmill.kernel import Array, inline, kernel

OUR_WORDS, THEIR_WORDS, SHARED_WORDS = 10, 15, 7
"""About a sentence, a somewhat longer stretch of the source, and what they must have in common."""
NO_MATCH = -1


def reworded(ours: Array, theirs: Array, is_open: Array) -> Array:
    """Compare two sequences of stems, in those of our windows that hold some open word.

    Return a row for each that matches: our first and last shared word, and theirs.
    """
    if min(len(ours), len(theirs)) < SHARED_WORDS:
        return np.empty((0, 4), np.int64)
    stems, codes = np.unique(np.append(ours, theirs), return_inverse=True)
    ours, theirs = np.split(codes, [len(ours)])
    our_windows, their_windows = _windows(ours, OUR_WORDS), _windows(theirs, THEIR_WORDS)
    places = np.argsort(theirs, kind="stable")
    offsets = offsets_of(np.bincount(theirs, minlength=len(stems)))
    held, shared = np.zeros(len(stems), np.int8), np.zeros(len(their_windows), np.int8)
    best = np.full(len(our_windows), NO_MATCH)
    is_wanted = np.asarray(_windows(is_open, OUR_WORDS).any(axis=1))
    _slide(ours, is_wanted, places, offsets, held, shared, best)

    starts, their_starts = np.flatnonzero(best != NO_MATCH), best[best != NO_MATCH]
    equal = our_windows[starts, :, np.newaxis] == their_windows[their_starts, np.newaxis]
    sides = _extents(starts, equal.any(axis=2)), _extents(their_starts, equal.any(axis=1))
    return np.column_stack([*sides[0], *sides[1]])


def _windows(items: Array, size: int) -> Array:
    return sliding_window_view(items, min(size, len(items)))


def _extents(starts: Array, is_shared: Array) -> tuple[Array, Array]:
    last = is_shared.shape[1] - 1 - is_shared[:, ::-1].argmax(axis=1)
    return starts + is_shared.argmax(axis=1), starts + last


@kernel
def _slide(
    ours: Array,
    is_wanted: Array,
    places: Array,
    offsets: Array,
    held: Array,
    shared: Array,
    best: Array,
) -> None:
    """For each wanted window of ours, put in best the first of theirs that matches it best.

    They have stem s at places[offsets[s]:offsets[s + 1]]. held counts each stem in our window, and
    shared the distinct stems that it shares with each of theirs. Both start as zeros.
    """
    width, matches = ours.size - best.size + 1, np.int64(0)
    for at in range(ours.size):
        stem, start = ours[at], at - width + 1
        held[stem] += 1
        if held[stem] == 1:
            matches += _add(places[offsets[stem] : offsets[stem + 1]], shared, np.int64(1))
        if start < 0:
            continue
        if matches and is_wanted[start]:
            most = SHARED_WORDS - 1
            for window in range(shared.size):
                if shared[window] > most:
                    best[start], most = window, shared[window]
        stem = ours[start]
        held[stem] -= 1
        if held[stem] == 0:
            matches += _add(places[offsets[stem] : offsets[stem + 1]], shared, np.int64(-1))


@inline
def _add(places: Array, shared: Array, amount: np.int64) -> int:
    """Add once to each window that holds one of the places. Return how many more now match."""
    more = done = 0
    for place in places:
        first, done = max(place - THEIR_WORDS + 1, done), min(place + 1, shared.size)
        for window in range(first, done):
            more -= shared[window] >= SHARED_WORDS
            shared[window] += amount
            more += shared[window] >= SHARED_WORDS
    return more
