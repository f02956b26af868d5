"""Mine the termsets of a query from its terms' postings: on a whole page, or near one another."""

from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.kernel import Array, grown, kernel, trailing_zeros
from webmill.mining.apriori import Level, count_extensions, extend, single_items
from webmill.mining.baskets import Baskets
from webmill.mining.closure import best_extensions

# Larger sets are left out once those of one size would be more, or be in more pages all told.
MAX_SETS, MAX_POSTINGS = 50_000, 1 << 24

Postings = tuple[Array, Array, Array]
"""Set s is in pages[starts[s]:starts[s + 1]] with these impacts: starts, pages and impacts."""
Near = Callable[[Array], Postings]
"""Finds where each of some sets has its terms close together."""


class Termsets(NamedTuple):
    """Those of one size."""

    sets: Array
    postings: Postings

    @property
    def level(self) -> Level:
        return Level(self.sets, np.diff(self.postings[0]))

    def only(self, is_kept: Array) -> "Termsets":
        starts, pages, impacts = self.postings
        ours = is_kept[owners(starts)]
        kept = offsets_of(np.diff(starts)[is_kept]), pages[ours], impacts[ours]
        return Termsets(self.sets[is_kept], kept)


class Miner:
    def __init__(self, terms: Postings, page_count: int) -> None:
        starts, pages, impacts = self._terms = terms
        self._count = len(starts) - 1
        by_page = np.argsort(pages, kind="stable")
        offsets = offsets_of(np.bincount(pages, minlength=page_count))
        self._baskets = Baskets.from_numbers(
            owners(starts)[by_page].astype(np.int32), offsets, self._count
        )
        self._impacts = impacts[by_page]

    def whole(self) -> Termsets:
        """The one set of all the terms, anywhere in a page."""
        return self._anywhere(np.arange(self._count, dtype=np.uint32)[None])

    def frequent(self, min_support: int, max_size: int, near: Near | None) -> list[Termsets]:
        """Every single term, and the frequent sets of each larger size."""
        found = [Termsets(single_items(np.diff(self._terms[0])).sets, self._terms)]
        while len(found) < max_size and len(sets := found[-1].sets) > 1:
            counted = count_extensions(sets, self._baskets, min_support, MAX_SETS, 1)
            if counted is None or not 0 < counted[:, 2].sum() <= MAX_POSTINGS:
                break
            sets = extend(sets, counted).sets
            larger = Termsets(sets, near(sets)) if near else self._anywhere(sets)
            found.append(larger.only(larger.level.supports >= min_support))
        return found

    def _anywhere(self, sets: Array) -> Termsets:
        baskets = self._baskets
        layout = baskets.bitmaps, baskets.offsets, baskets.items, self._impacts
        return Termsets(sets, _least_impacts(sets, *layout))


def of_kind(found: list[Termsets], kind: str) -> list[Array]:
    """Whether each set is closed, or maximal, among those found."""
    levels = [ours.level for ours in found]
    return [
        best_extensions(level, above)
        < {"closed": level.supports, "maximal": 1, "all": np.inf}[kind]
        for level, above in zip_longest(levels, levels[1:])
    ]


@kernel
def _least_impacts(
    sets: Array, bitmaps: Array, offsets: Array, terms: Array, impacts: Array
) -> Postings:
    """A set occurs in a page as often as its least frequent term, and so has that one's impact."""
    starts, size = np.zeros(len(sets) + 1, np.int64), 0
    pages, least = np.empty(1024, np.uint32), np.empty(1024, np.float32)
    for row in range(len(sets)):
        for word in range(bitmaps.shape[1]):
            bits = ~np.uint64(0)
            for term in sets[row]:
                bits &= bitmaps[term, word]
            if size + 64 > pages.size:
                pages, least = grown(pages, size + 64), grown(least, size + 64)
            while bits:
                page, bits = 64 * word + trailing_zeros(bits), bits & (bits - np.uint64(1))
                pages[size], least[size], at = page, np.inf, offsets[page]
                for term in sets[row]:
                    while terms[at] != term:
                        at += 1
                    least[size] = min(least[size], impacts[at])
                size += 1
        starts[row + 1] = size
    return starts, pages[:size], least[:size]
