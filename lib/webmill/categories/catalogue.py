"""The filed pages, arranged for browsing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import find_sorted, numbers, offsets_of, whole
from webmill.categories.hierarchy import ROOT, Hierarchy
from webmill.categories.results import Entry, Listing, Subcategory
from webmill.categories.sparse import frequencies, tally
from webmill.table import STRING

BEST_FIRST = [("category", "ascending"), ("labelled", "descending"), ("score", "descending")]


class Catalogue:
    def __init__(self, hierarchy: Hierarchy, filed: pa.Table, pages: pa.Table) -> None:
        """From the tables `categories`, and the id, url and title of `pages`."""
        self.hierarchy, paths = hierarchy, hierarchy.categories
        self._numbers = {path: number for number, path in enumerate(paths)}
        self._filed, self._pages = filed.sort_by(BEST_FIRST), pages.combine_chunks()
        self._rows = find_sorted(self._filed["id"], whole(self._pages["id"]))
        own = numbers(pc.index_in(self._filed["category"], pa.array(paths, STRING)))
        self._starts = offsets_of(np.bincount(own, minlength=len(paths)))

        pairs = [
            (n, self._numbers[up]) for n, path in enumerate(paths) for up in hierarchy.above(path)
        ]
        lower, upper = np.array(pairs, np.int32).reshape(-1, 2).T
        ancestors = tally(lower, upper, (len(paths), len(paths)))
        within = tally(self._rows, own, (len(pages), len(paths))) @ ancestors
        self._sizes = dict(zip(paths, frequencies(within).tolist(), strict=True))
        self._sizes[ROOT] = int(np.count_nonzero(np.diff(within.indptr)))

    def listing(self, category: str, k: int, offset: int = 0) -> Listing:
        children = [
            Subcategory(*child, self._sizes[child.category])
            for child in self.hierarchy.children(category)
        ]
        number = self._numbers.get(category)
        start, end = (0, 0) if number is None else self._starts[number : number + 2].tolist()
        shown = np.arange(min(start + offset, end), min(start + offset + k, end))
        filed = self._filed.select(["score", "labelled"]).take(shown).to_pylist()
        pages = self._pages.take(self._rows[shown]).to_pylist()
        entries = [Entry(**page, **how) for page, how in zip(pages, filed, strict=True)]
        return Listing(category, self._sizes[category], children, end - start, entries)
