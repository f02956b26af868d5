"""Find the passages that a text took from another: word for word, or reworded."""

from typing import NamedTuple

import numpy as np

from webmill.copies.rewording import reworded
from webmill.copies.suffixes import longest_matches
from webmill.kernel import Array

RUN_WORDS = 8  # unrelated texts share shorter runs by chance
MAX_GAP = 5  # words between two stretches that are shown as one passage
MAX_JUMP = 30  # words that a passage may skip in its source, either way, as clauses are moved


class Words(NamedTuple):
    """Some of a text's words."""

    places: Array
    """Their numbers in the text."""
    runs: Array
    """The shingle of RUN_WORDS that starts at each, as far as there is one."""
    stems: Array
    """A hash for each, or 0 for a stop word."""

    def near(self, starts: Array, ends: Array) -> "Words":
        """Those in some ranges."""
        count = len(self.places)
        kept = covering(starts.clip(0, count), ends.clip(0, count), count)
        return Words(self.places[kept], self.runs[kept[: len(self.runs)]], self.stems[kept])


class Overlap(NamedTuple):
    copied: Array
    """The numbers of our words that are in some shared stretch."""
    verbatim: Array
    """Those of them that are in a shared run."""
    passages: Array
    """A row for each: our first and last word, and theirs."""


def overlap(ours: Words, theirs: Words) -> Overlap:
    count = len(ours.places)
    sizes, starts = longest_matches(ours.runs, theirs.runs)
    firsts = np.flatnonzero(sizes)
    further = np.minimum(sizes[firsts] + RUN_WORDS - 1, count - firsts) - 1
    runs = np.column_stack([firsts, firsts + further, starts[firsts], starts[firsts] + further])
    is_verbatim = covering(runs[:, 0], runs[:, 1] + 1, count)

    telling, their_telling = np.flatnonzero(ours.stems), np.flatnonzero(theirs.stems)
    found = reworded(ours.stems[telling], theirs.stems[their_telling], ~is_verbatim[telling])
    loose = np.column_stack([telling[found[:, :2]], their_telling[found[:, 2:]]])

    stretches = np.concatenate([runs, loose])
    is_copied = covering(stretches[:, 0], stretches[:, 1] + 1, count)
    stretches[:, :2] = ours.places[stretches[:, :2]]
    return Overlap(ours.places[is_copied], ours.places[is_verbatim], _joined(stretches))


def _joined(stretches: Array) -> Array:
    """Drop those that lie within others, and join those that follow each other in both texts."""
    stretches = stretches[np.lexsort((-stretches[:, 1], stretches[:, 0]))]
    reached = np.maximum.accumulate(np.append(-1, stretches[:, 1]))[:-1]
    first, last, their_first, their_last = stretches[stretches[:, 1] > reached].T
    jumps = np.maximum(their_first[1:] - their_last[:-1], their_first[:-1] - their_last[1:])
    is_first = np.ones(len(first), bool)
    is_first[1:] = (first[1:] - last[:-1] > MAX_GAP + 1) | (jumps > MAX_JUMP)
    starts, least, most = np.flatnonzero(is_first), np.minimum.reduceat, np.maximum.reduceat
    theirs = least(their_first, starts), most(their_last, starts)
    return np.column_stack([first[starts], most(last, starts), *theirs])


def covering(starts: Array, ends: Array, count: int) -> Array:
    """Which of so many places lie in some of these ranges."""
    opened, closed = (np.bincount(edges, minlength=count + 1)[:count] for edges in (starts, ends))
    return np.cumsum(opened - closed) > 0
