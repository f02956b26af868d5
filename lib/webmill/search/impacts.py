"""Keep decoded postings in memory as impacts: how strongly each page has a term, before idf.

A term has one list for each stemmer, of the pages that the stemmer read. So a query's word meets
in each page only the stem that it has in that page's language.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, offsets_of, owners, whole
from webmill.kernel import Array
from webmill.search.index import Index, Postings
from webmill.search.lists import Lists, merge, weigh
from webmill.search.models import Model

MAX_POSTINGS = 1 << 26  # about 0.5 GB; past this, a search starts by forgetting them
DECODED_AT_ONCE = 1 << 21


class Impacts:
    def __init__(
        self, index: Index, model: Model, page_stemmers: Array, stemmer_count: int
    ) -> None:
        self._index, self._model = index, model
        self._page_stemmers, self._stemmer_count = page_stemmers, stemmer_count
        self._forget()

    def list_numbers(self, stems: Sequence[Sequence[str]]) -> Array:
        """Given some words' terms under each stemmer, their lists as words by stemmers.

        What is not yet in `lists` is read. List 0 is empty.
        """
        if not self._has_all and (missing := set().union(*stems).difference(self._first_lists)):
            if self.lists.posting_count > MAX_POSTINGS:
                self._forget()
                missing = set().union(*stems)
            self._read(missing)
        find = self._first_lists.get
        firsts = np.array([[find(term, 0) for term in terms] for terms in stems], np.int64).T
        return np.asarray(firsts + (firsts > 0) * np.arange(self._stemmer_count))

    def read_all(self) -> None:
        self._forget()
        self._read(None)
        self._has_all = True

    def _forget(self) -> None:
        self._first_lists: dict[str, int] = {}
        self._has_all = False
        self.lists = Lists(self._index.page_count)

    def _read(self, terms: set[str] | None) -> None:
        coded = [self._index.coded_postings(table, terms) for table in self._model.tables]
        found = pc.unique(pa.concat_arrays([whole(rows["term"]) for rows in coded]))
        first = self.lists.count
        for postings in self._decode(coded, found):
            self._append(postings)
        firsts = range(first, self.lists.count, self._stemmer_count)
        self._first_lists |= dict.fromkeys(terms or (), 0)
        self._first_lists.update(zip(found.to_pylist(), firsts, strict=True))

    def _decode(self, coded: list[pa.Table], terms: pa.Array) -> Iterator[list[Postings]]:
        """Decode a run of terms at a time, from each table."""
        ordered, total_df = [], np.zeros(len(terms))
        for rows in coded:
            codes = numbers(pc.index_in(rows["term"], terms))
            order = np.argsort(codes, kind="stable")
            ordered.append((rows.take(order), codes[order]))
            total_df += np.bincount(codes, numbers(rows["df"]), len(terms))
        firsts = np.flatnonzero(np.diff(np.cumsum(total_df) // DECODED_AT_ONCE, prepend=-1))
        for first, end in pairwise([*firsts.tolist(), len(terms)]):
            decoded = []
            for rows, codes in ordered:
                run = slice(*np.searchsorted(codes, [first, end]))
                decoded.append(self._index.decode(rows[run], codes[run] - first, end - first))
            yield decoded

    def _append(self, postings: list[Postings]) -> None:
        model = self._model
        weighted = [
            (starts, pages, weigh(pages, counts, model.scales))
            for starts, pages, counts in postings
        ]
        starts, pages, frequencies = reduce(lambda one, other: merge(*one, *other), weighted)
        impacts = frequencies / (frequencies + model.k1) * (model.k1 + 1) * model.boosts[pages]
        if self._stemmer_count > 1:
            lists = owners(starts) * self._stemmer_count + self._page_stemmers[pages]
            order = np.argsort(lists, kind="stable")
            sizes = np.bincount(lists, minlength=(len(starts) - 1) * self._stemmer_count)
            starts, pages, impacts = offsets_of(sizes), pages[order], impacts[order]
        self.lists.append(starts, pages, impacts.astype(np.float32))
