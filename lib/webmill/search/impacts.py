"""Keep decoded postings in memory as impacts: how strongly each page has a term, before idf.

A term has one list for each stemmer, of the pages that the stemmer read. So a query's word meets
in each page only the stem that it has in that page's language.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import chain, repeat

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.errors import WebmillError
from webmill.kernel import Array
from webmill.search.frequencies import merge, weigh
from webmill.search.index import Index
from webmill.search.lists import Lists
from webmill.search.model import Frequencies, Model
from webmill.search.postings import Postings
from webmill.text.analyser import terms_of

# Past either, a search starts by forgetting what earlier ones read: about 1 GB.
MAX_POSTINGS, MAX_WORDS = 1 << 27, 1 << 20
# A matching term always adds a little, and a product of two of these is still a float32.
LEAST, MOST = 1e-15, 1e15


def checked(values: Array, what: str, count: int) -> Array:
    """Pruning is exact only if a model keeps its contract."""
    values = np.asarray(values, float)
    if values.shape != (count,) or not (count == 0 or 0 <= values.min() <= values.max() <= MOST):
        raise WebmillError(f"the model's {what} must be one number each, from 0 to {MOST:g}")
    return np.asarray(np.maximum(values, LEAST))


class Impacts:
    def __init__(self, index: Index, model: Model) -> None:
        self._index, self._model = index, model
        self._has_all = False
        self._forget()

    def lists_of(self, words: Sequence[str]) -> list[tuple[int, ...]]:
        """For each word, lists that share no page. What is not yet in `lists` is read."""
        if self.lists.used[2] > MAX_POSTINGS and not self._has_all:
            self._forget()
        if len(self._by_word) > MAX_WORDS:
            self._by_word.clear()
        if new := [word for word in words if word not in self._by_word]:
            stems = [terms_of(new, stemmer) for stemmer in self._index.stemmers]
            if not self._has_all and (missing := set().union(*stems).difference(self._firsts)):
                self._read(missing)
            found = map(self._firsts.get, chain(*stems), repeat(0))
            firsts = np.fromiter(found, np.int64).reshape(len(stems), -1).T
            numbers = (firsts + np.arange(len(stems))) * (firsts > 0)
            numbers *= self.lists.df[numbers] > 0
            keys = [row.tobytes() for row in numbers]  # the forms of a word share their lists
            if fresh := {key: n for n, key in enumerate(keys) if key not in self._by_stems}:
                rows = self.lists.united(numbers[[*fresh.values()]]).tolist()
                self._by_stems.update(
                    zip(fresh, (tuple(filter(None, r)) for r in rows), strict=True)
                )
            self._by_word.update(zip(new, map(self._by_stems.__getitem__, keys), strict=True))
        return list(map(self._by_word.__getitem__, words))

    def read_all(self) -> None:
        if not self._has_all:
            self._forget()
            self._read(None)
            self._has_all = True

    def of(self, postings: Frequencies) -> tuple[Array, Array, Array]:
        """Starts, pages and impacts, without the postings that lie in fields of no weight."""
        starts, pages, tf = postings
        if not tf.all():
            starts, pages, tf = offsets_of(tf > 0)[starts], pages[tf > 0], tf[tf > 0]
        impacts = checked(self._model.impacts(Frequencies(starts, pages, tf)), "impacts", len(tf))
        if self._model.boosts is not None:
            impacts *= self._model.boosts[pages]
        return starts, pages, impacts.astype(np.float32)

    def _forget(self) -> None:
        self._firsts: dict[str, int] = {}
        self._by_word: dict[str, tuple[int, ...]] = {}
        self._by_stems: dict[bytes, tuple[int, ...]] = {}
        self.lists = Lists(self._index.page_count)

    def _read(self, terms: set[str] | None) -> None:
        step = len(self._index.stemmers)
        for found, postings in self._index.postings.read(self._model.tables, terms):
            firsts = range(self._append(postings), self.lists.used[0], step)
            self._firsts.update(zip(found, firsts, strict=True))

    def _append(self, postings: list[Postings]) -> int:
        scales, stemmer_count = self._model.scales, len(self._index.stemmers)
        weighted = [(p.starts, p.pages, weigh(p.pages, p.counts, scales)) for p in postings]
        merged = reduce(lambda one, other: merge(*one, *other), weighted)
        starts, pages, impacts = self.of(Frequencies(*merged))
        pruned = postings[0].df - np.diff(postings[0].starts)
        df_per_posting = 1 + pruned / np.maximum(np.diff(starts), 1)
        if stemmer_count > 1:
            lists = owners(starts) * stemmer_count + self._index.page_stemmers[pages]
            order = np.argsort(lists, kind="stable")
            sizes = np.bincount(lists, minlength=(len(starts) - 1) * stemmer_count)
            starts, pages, impacts = offsets_of(sizes), pages[order], impacts[order]
        df = np.diff(starts) * np.repeat(df_per_posting, stemmer_count)
        return self.lists.append(starts, pages, impacts, df)
