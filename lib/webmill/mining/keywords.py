"""Choose each page's keywords. Mining all of its words would give termsets without end."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, group_into_lists, numbers, offsets_of, owners
from webmill.kernel import Array


class RankedTerms:
    """The candidates that some pages have, each page's best first by tag-weighted TF-IDF."""

    def __init__(self, terms: pa.Table, candidates: pa.Table) -> None:
        flat, offsets = flatten(terms["terms"])
        weights = numbers(flatten(terms["weights"])[0])
        candidate = numbers(pc.index_in(flat, candidates["term"]).fill_null(-1))
        usable = np.flatnonzero((candidate >= 0) & (weights > 0))
        page = owners(offsets)[usable]
        worth = (1 + np.log(weights[usable])) * numbers(candidates["idf"])[candidate[usable]]
        # Positive floats sort as their bits do, and one key sorts far more quickly than two.
        keys = (page << 32) - worth.astype(np.float32).view(np.int32)
        order = usable[np.argsort(keys, kind="stable")]
        self._page, self._candidate, self._weights = page, candidate[order], weights[order]
        self._words, self._page_count = candidates["word"], len(terms)

    def best(self, is_allowed: Array, limit: int) -> tuple[pa.Array, pa.Array]:
        """Lists of the words and weights of each page's best allowed candidates; all, for 0."""
        kept = np.flatnonzero(is_allowed[self._candidate])
        if limit:
            page = self._page[kept]
            kept = kept[np.arange(len(kept)) - offsets_of(np.bincount(page))[page] < limit]
        words, weights = self._words.take(self._candidate[kept]), pa.array(self._weights[kept])
        cut = self._page[kept], self._page_count
        return group_into_lists(words, *cut), group_into_lists(weights, *cut)
