"""Fold pages with the same title and text into one hit."""

import numpy as np

from webmill.arrays import numbers
from webmill.index.tables import ORIGINS
from webmill.kernel import Array
from webmill.search.index import Index

MAX_LISTED = 100


class Copies:
    def __init__(self, index: Index, folds: bool) -> None:
        self._ids, digests = index.ids, np.zeros(0, np.int64)
        if folds:
            origins = index.read(ORIGINS.only("digest", "is_stored"))
            digests = numbers(origins["digest"])[numbers(origins["is_stored"])]
        ordered = np.sort(digests)
        copied = np.flatnonzero(np.isin(digests, ordered[1:][ordered[1:] == ordered[:-1]]))
        _, firsts, groups = np.unique(digests[copied], return_index=True, return_inverse=True)
        self._originals = np.arange(index.page_count)
        self._originals[copied] = copied[firsts][groups]
        # The pages that have copies, in the order of their first pages.
        self._copied = copied[np.argsort(self._originals[copied], kind="stable")]
        self._groups = self._originals[self._copied]
        self._is_copied = np.zeros(index.page_count, bool)
        self._is_copied[copied] = True

    def firsts(self, pages: Array) -> list[int]:
        """The places of the pages that no identical one comes before."""
        places: dict[int, int] = {}
        for place, original in enumerate(self._originals[pages].tolist()):
            places.setdefault(original, place)
        return list(places.values())

    def of(self, page: int) -> tuple[str, ...]:
        """The ids of the first other pages that are identical to it."""
        if not self._is_copied[page]:
            return ()
        first, end = self._groups.searchsorted(self._originals[page] + np.arange(2))
        group = self._copied[first:end][: MAX_LISTED + 1]
        return tuple(self._ids.take(group[group != page][:MAX_LISTED]).to_pylist())

    def count(self, is_match: Array) -> int:
        """The hits that these matching pages make."""
        groups = self._groups[is_match[self._copied]]
        return int(np.count_nonzero(is_match) - np.count_nonzero(groups[1:] == groups[:-1]))

    def count_by(self, keys: Array, pages: Array) -> Array:
        """The hits under each key, given pairs of a key and a matching page."""
        is_copied = self._is_copied[pages]
        pairs = keys[is_copied].astype(np.int64) << 32 | self._originals[pages[is_copied]]
        return np.bincount(np.concatenate([keys[~is_copied], np.unique(pairs) >> 32]))
