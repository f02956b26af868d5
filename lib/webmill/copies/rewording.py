"""Find reworded stretches. Rewording changes endings, order and small words, but keeps the rest."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from webmill.kernel import Array

OUR_WORDS, THEIR_WORDS, SHARED_WORDS = 10, 15, 7
"""About a sentence, a somewhat longer stretch of the source, and what they must have in common."""
PAIRS_AT_ONCE = 1 << 22


def reworded(ours: Array, theirs: Array, is_open: Array) -> Array:
    """Compare two sequences of stems, in those of our windows that hold some open word.

    Return a row for each that matches: our first and last shared word, and theirs.
    """
    if min(len(ours), len(theirs)) < SHARED_WORDS:
        return np.empty((0, 4), np.int64)
    stems, codes = np.unique(np.append(ours, theirs), return_inverse=True)
    our_windows = _windows(codes[: len(ours)], OUR_WORDS)
    their_windows = _windows(codes[len(ours) :], THEIR_WORDS)
    may_match = _windows(np.isin(ours, theirs), OUR_WORDS).sum(axis=1) >= SHARED_WORDS
    starts = np.flatnonzero(may_match & _windows(is_open, OUR_WORDS).any(axis=1))
    if not len(starts):
        return np.empty((0, 4), np.int64)

    holders, best = csr_array(_as_sets(their_windows, len(stems)).T), []
    for batch in np.array_split(starts, 1 + len(starts) * len(theirs) // PAIRS_AT_ONCE):
        shared = (_as_sets(our_windows[batch], len(stems)) @ holders).toarray()
        best.append(np.where(shared.max(axis=1) >= SHARED_WORDS, shared.argmax(axis=1), -1))
    their_starts = np.concatenate(best)
    starts, their_starts = starts[their_starts >= 0], their_starts[their_starts >= 0]
    equal = our_windows[starts, :, np.newaxis] == their_windows[their_starts, np.newaxis]
    sides = _extents(starts, equal.any(axis=2)), _extents(their_starts, equal.any(axis=1))
    return np.column_stack([*sides[0], *sides[1]])


def _windows(items: Array, size: int) -> Array:
    return sliding_window_view(items, min(size, len(items)))


def _as_sets(windows: Array, stem_count: int) -> csr_array:
    rows = np.repeat(np.arange(len(windows)), windows.shape[1])
    held = np.ones(windows.size, bool), (rows, windows.ravel())
    return csr_array(held, (len(windows), stem_count)).astype(np.int8)


def _extents(starts: Array, is_shared: Array) -> tuple[Array, Array]:
    last = is_shared.shape[1] - 1 - is_shared[:, ::-1].argmax(axis=1)
    return starts + is_shared.argmax(axis=1), starts + last
