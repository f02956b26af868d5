"""File pages with no examples: under the longest path of the taxonomy whose names they hold."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from webmill.categories.calibration import CANDIDATES
from webmill.categories.hierarchy import Hierarchy, name_of
from webmill.categories.name_finder import ANY_LANGUAGE, NameFinder
from webmill.categories.results import Reason
from webmill.categories.sparse import NONE, Best
from webmill.index.tables import PAGE_TEXT
from webmill.kernel import Array
from webmill.text.settings import TextSettings

STEP = 4.0  # a path that is one name longer gets this many times the score
SOME_MENTIONS = 3  # this many count for half a step, and no number for a whole one


class Name(NamedTuple):
    category: str
    language: str
    name: str


class Names:
    def __init__(self, rows: pa.Table, hierarchy: Hierarchy, settings: TextSettings) -> None:
        """`rows` are those of `category_names`. The last part of its path names a category too."""
        self._hierarchy = hierarchy
        languages = rows["language"].fill_null(ANY_LANGUAGE).to_pylist()
        given = set(map(Name, rows["category"].to_pylist(), languages, rows["name"].to_pylist()))
        named = {(one.category, one.name.casefold()) for one in given}
        own = (Name(path, ANY_LANGUAGE, name_of(path)) for path in hierarchy.categories)
        self.names = sorted(
            given | {n for n in own if (n.category, n.name.casefold()) not in named}
        )
        self._numbers = {path: number for number, path in enumerate(hierarchy.categories)}
        taxonomy = hierarchy.as_table().to_pydict()
        self._parents = dict(zip(taxonomy["category"], taxonomy["parents"], strict=True))
        self._languages = [one.language for one in self.names]
        finder = NameFinder([one.name for one in self.names], self._languages, settings)
        self.mentions = finder.mentions

    def chances(self, mentions: csr_array) -> Best:
        """The categories of each page, numbered as in the hierarchy, and their shares of 1."""
        count = mentions.shape[0]
        found = Best(np.full((count, CANDIDATES), NONE, np.int32), np.zeros((count, CANDIDATES)))
        for page in np.flatnonzero(np.diff(mentions.indptr)):
            row = slice(mentions.indptr[page], mentions.indptr[page + 1])
            ranked = self._longest_paths(mentions.indices[row], mentions.data[row])[:CANDIDATES]
            lengths = np.array([length for _, length in ranked])
            weights = STEP ** (lengths - lengths[0])
            found.columns[page, : len(ranked)] = [self._numbers[path] for path, _ in ranked]
            found.values[page, : len(ranked)] = weights / weights.sum()
        return found

    def reasons(self, mentions: csr_array, category: int) -> list[Reason]:
        """The names on a category's path that one page has, and how often."""
        path = self._hierarchy.above(self._hierarchy.categories[category])
        found = zip(mentions.indices.tolist(), mentions.data.tolist(), strict=True)
        named = ((self.names[number], times) for number, times in found)
        return [Reason("name", one.name, times) for one, times in named if one.category in path]

    def in_query(self, text: str) -> list[str]:
        """The categories that a query names, in any language."""
        languages = sorted(set(self._languages))
        pages = {"id": languages, "text": [text] * len(languages), "language": languages}
        mentions = self.mentions(PAGE_TEXT.conform(pages), is_query=True).toarray().max(axis=0)
        ranked = self._longest_paths(np.flatnonzero(mentions), np.ones(np.count_nonzero(mentions)))
        return [path for path, length in ranked if int(length) == int(ranked[0][1])]

    def _longest_paths(self, names: Array, times: Array) -> list[tuple[str, float]]:
        """Each named category that has no named descendant, by how many are named on its path."""
        mentioned: dict[str, float] = {}
        for name, count in zip(names.tolist(), times.tolist(), strict=True):
            path = self.names[name].category
            mentioned[path] = mentioned.get(path, 0) + count
        walked: dict[str, tuple[int, float]] = {}

        def walk(path: str) -> tuple[int, float]:
            if path not in walked:
                length, count = max(map(walk, self._parents[path]), default=(0, 0))
                walked[path] = length + (path in mentioned), count + mentioned.get(path, 0)
            return walked[path]

        lengths = {path: walk(path) for path in mentioned}
        inner = {parent for path in walked for parent in self._parents[path]}
        ends = ((path, n + count / (count + SOME_MENTIONS)) for path, (n, count) in lengths.items())
        return sorted(
            (end for end in ends if end[0] not in inner), key=lambda end: (-end[1], end[0])
        )
