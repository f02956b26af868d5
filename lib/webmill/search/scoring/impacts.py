"""The impacts of the words that have been asked for, under one model.

A term has a list for each stemmer, since a word asks each page for the stem in its own language.
"""

from collections.abc import Sequence

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.errors import WebmillError
from webmill.kernel import Array
from webmill.search.model import Frequencies, Model
from webmill.search.postings import Postings
from webmill.search.scoring.frequencies import by_term, weighted
from webmill.search.scoring.lists import Lists
from webmill.section import MB
from webmill.text.analyser import terms_of

# Past either, a search starts by forgetting what earlier ones read.
MAX_KEPT_BYTES, MAX_WORDS = 1024 * MB, 1 << 20
# A matching term always adds a little, and a product of two of these is still a float32.
LEAST, MOST = 1e-15, 1e15

Row = tuple[int, ...]
"""The numbers of a clause's lists, which share no page."""


def checked(values: Array, what: str, count: int) -> Array:
    """Pruning is exact only if a model keeps its contract."""
    values = np.asarray(values, float)
    if values.shape != (count,) or not (count == 0 or 0 <= values.min() <= values.max() <= MOST):
        raise WebmillError(f"the model's {what} must be one number each, from 0 to {MOST:g}")
    return np.asarray(np.maximum(values, LEAST))


class Impacts:
    def __init__(self, model: Model) -> None:
        self._index, self._model = model.index, model
        self._has_all = False
        self._forget()

    def lists_of(self, words: Sequence[str]) -> list[Row]:
        """What is not yet in `lists` is read."""
        is_full = self.lists.used_bytes > MAX_KEPT_BYTES or len(self._firsts) > MAX_WORDS
        if is_full and not self._has_all:
            self._forget()
        if len(self._by_word) > MAX_WORDS:
            self._by_word.clear()
        if new := [word for word in words if word not in self._by_word]:
            stems = [terms_of(new, stemmer) for stemmer in self._index.stemmers]
            if not self._has_all and (missing := set().union(*stems).difference(self._firsts)):
                self._read(missing)
            rows = [*map(self._row, zip(*stems, strict=True))]
            # The forms of a word share their lists, and so count as one term.
            if fresh := [*{row for row in rows if len(row) > 1 and row not in self._united}]:
                self._united.update(zip(fresh, self.lists.united(fresh), strict=True))
            self._by_word.update(zip(new, map(self._united.get, rows, rows), strict=True))
        return list(map(self._by_word.__getitem__, words))

    def df(self, words: Sequence[str]) -> Array:
        rows = self.lists_of(words)
        return self.lists.df_of(rows)

    def postings(self, words: Sequence[str]) -> list[tuple[Array, Array]]:
        """The pages that have each word, in any order, and its impacts there."""
        rows = self.lists_of(words)
        return list(map(self.lists.postings, rows))

    def read_all(self) -> None:
        if not self._has_all:
            self._forget()
            self._read(None)
            self._has_all = True

    def of(self, postings: Frequencies) -> Array:
        impacts = checked(self._model.impacts(postings), "impacts", len(postings.tf))
        if self._model.boosts is not None:
            impacts *= self._model.boosts[postings.pages]
        return impacts.astype(np.float32)

    def _forget(self) -> None:
        self._firsts: dict[str, int] = {}
        self._by_word: dict[str, Row] = {}
        self._united: dict[Row, Row] = {}
        self.lists = Lists(self._index.page_count)

    def _row(self, stems: tuple[str, ...]) -> Row:
        firsts, df = map(self._firsts.get, stems), self.lists.df
        return tuple(first + n for n, first in enumerate(firsts) if first and df[first + n])

    def _read(self, terms: set[str] | None) -> None:
        step = len(self._index.stemmers)
        for postings in self._index.postings.read(terms, self._model.reads_anchors):
            firsts = range(self._append(postings), self.lists.used[0], step)
            self._firsts.update(zip(postings.terms, firsts, strict=True))

    def _append(self, postings: Postings) -> int:
        term_count, stemmer_count = len(postings.terms), len(self._index.stemmers)
        tf = weighted(postings.pages, postings.counts, self._model.scales)
        starts, pages, _ = frequencies = by_term(postings.owners, postings.pages, tf, term_count)
        impacts, sizes = self.of(frequencies), starts[1:] - starts[:-1]
        df_per_posting = 1 + postings.pruned / np.maximum(sizes, 1)
        if stemmer_count > 1:
            lists = owners(starts) * stemmer_count + self._index.page_stemmers[pages]
            order = np.argsort(lists, kind="stable")
            sizes = np.bincount(lists, minlength=term_count * stemmer_count)
            starts, pages, impacts = offsets_of(sizes), pages[order], impacts[order]
        df = sizes * df_per_posting.repeat(stemmer_count)
        return self.lists.append(starts, pages, impacts, df)
