"""The collection's words as they are written: for prefixes, completions and corrections."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, whole
from webmill.errors import NotBuiltError
from webmill.index.tables import VOCABULARY
from webmill.search.index import Index
from webmill.search.spelling import nearest
from webmill.text.analyser import folded, terms_of

# A stem can be shorter than a prefix: configurat* must find configur. These endings, or their last
# letters, make such a prefix a word again.
ENDINGS = ("", "e", "s", "ed", "ing", "ly", "ation", "ity", "ment", "ness", "ive", "able", "ance")
TAILS = sorted({ending[cut:] for ending in ENDINGS for cut in range(len(ending) + 1)})


class Completion(NamedTuple):
    text: str
    pages: int


class Vocabulary:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.exists = index.has(VOCABULARY)

    def terms_for_prefix(self, prefix: str) -> list[tuple[str, ...]]:
        """For each stemmer, the terms of words that begin so."""
        [plain] = terms_of([prefix], "none")
        longer = self._index.postings.terms_starting(plain)
        written = self._starting(plain)["word"].to_pylist() if self.exists else []
        return [
            tuple(sorted(longer.union(terms_of([*written, *self._guesses(plain, name)], name))))
            for name in self._index.stemmers
        ]

    def complete(self, prefix: str, k: int) -> list[Completion]:
        """The words that begin so and are in most pages."""
        if not self.exists:
            raise NotBuiltError("vocabulary", "--also terms")
        rows = self._starting(terms_of([prefix], "none")[0])
        totals = rows.group_by("word", use_threads=False).aggregate([("df", "sum")])
        best = totals.sort_by([("df_sum", "descending"), ("word", "ascending")])[:k]
        return list(map(Completion, best["word"].to_pylist(), best["df_sum"].to_pylist()))

    def corrections(self, words: Sequence[str]) -> list[str | None]:
        """For each word, the commonest of the words that are fewest slips of the hand away."""
        if not (self.exists and words):
            return [None] * len(words)
        df = numbers(self._rows["df"])
        rows = [nearest(word, self._folded, df) for word in terms_of(words, "none")]
        return [None if row is None else self._rows["word"][row].as_py() for row in rows]

    def _guesses(self, prefix: str, stemmer: str) -> list[str]:
        return [prefix + tail for tail in TAILS] if stemmer in ("english", "porter") else [prefix]

    def _starting(self, prefix: str) -> pa.Table:
        return self._rows.filter(pc.starts_with(self._folded, prefix))

    @cached_property
    def _rows(self) -> pa.Table:
        return self._index.read(VOCABULARY.only("word", "df"))

    @cached_property
    def _folded(self) -> pa.Array:
        return folded(whole(self._rows["word"]))
