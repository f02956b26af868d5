"""The labelled pages that are learnt from, and how they are dealt into folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import encode, find_sorted, first_rows, hash_strings, numbers, whole
from webmill.categories.sparse import frequencies, only, tally
from webmill.kernel import Array

FOLDS = 5
ENOUGH_HELD_OUT = 4000  # fixes a rate to within a point, so further folds would only cost time


@dataclass(frozen=True)
class Examples:
    ids: pa.Array
    categories: pa.Array
    truth: csr_array
    folds: Array

    @classmethod
    def from_rows(cls, rows: pa.Table) -> Self:
        """Rows of id, category and fold, in the order of the ids."""
        pages, ids = encode(rows["id"])
        categories = whole(pc.unique(rows["category"]).sort())
        truth = tally(pages, find_sorted(rows["category"], categories), (len(ids), len(categories)))
        return cls(ids, categories, truth, numbers(rows["fold"])[first_rows(pages)])

    def splits(self) -> Iterator[tuple[Array, Array]]:
        """The examples to learn from, and those to test on, less any of unseen categories."""
        tested = 0
        for fold in range(FOLDS):
            learning = np.flatnonzero(self.folds != fold)
            is_seen = frequencies(self.truth[learning]) > 0
            is_fair = np.diff(only(self.truth, is_seen[self.truth.indices]).indptr) > 0
            testing = np.flatnonzero((self.folds == fold) & is_fair)
            if len(testing) and is_seen.sum() > 1 and tested < ENOUGH_HELD_OUT:
                tested += len(testing)
                yield learning, testing


def choose_examples(labels: pa.Table, kin: pa.Table, limit: int) -> pa.Table:
    """Rows of id, category and fold.

    `kin` has the hashes of every page's id, and then of what pages may share: a site, a title.
    """
    pages, ids = encode(labels["id"])
    hashes, categories = hash_strings(ids), encode(labels["category"])[0][first_rows(pages)]
    chosen = _even_sample(categories, hashes, limit)
    rows = numbers(pc.index_in(pa.array(hashes[chosen].view(np.int64)), kin["id"]))
    ties = (numbers(column) for column in kin.columns[1:])
    groups = next((tie[rows] for tie in ties if _divides(tie, rows)), hashes[chosen])
    folds = np.full(len(ids), -1)
    folds[chosen] = _deal(groups, categories[chosen])
    dealt = labels.select(["id", "category"]).append_column("fold", [folds[pages]])
    return dealt.filter(folds[pages] >= 0)


def _even_sample(categories: Array, hashes: Array, limit: int) -> Array:
    """The same share of each category, and at least one of it."""
    order = np.lexsort((hashes, categories))
    ordered = categories[order]
    places = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    shares = places / np.bincount(ordered)[ordered]
    return np.sort(order[np.argsort(shares, kind="stable")[:limit]])


def _divides(tie: Array, examples: Array) -> bool:
    """Whether most pages to be filed share this with no example. Then held-out ones must not."""
    sizes = np.unique(tie[examples], return_counts=True)[1]
    is_stranger = ~np.isin(np.delete(tie, examples), tie[examples])
    can_be_dealt = len(sizes) >= FOLDS and 2 * sizes.max() <= len(examples)
    return bool(can_be_dealt and 2 * is_stranger.sum() > len(is_stranger))


def _deal(groups: Array, categories: Array) -> Array:
    """Deal whole groups round the folds: the largest first, and then category by category."""
    _, firsts, codes, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    folds = np.empty(len(sizes), np.int64)
    folds[np.lexsort((categories[firsts], -sizes))] = np.arange(len(sizes)) % FOLDS
    return np.asarray(folds[codes])
