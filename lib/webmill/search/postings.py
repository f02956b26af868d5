"""Decode the postings of some terms from all the segments, as one list for each term."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from webmill.index.decode import Decoder, Places
from webmill.index.tables import ANCHOR_POSTINGS, POSTINGS
from webmill.kernel import Array
from webmill.search.coded import CodedPostings
from webmill.search.row_groups import RowGroups, Rows
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot

FOUND_AT_ONCE, DECODED_AT_ONCE = 1 << 12, 1 << 20  # terms; postings


class Postings(NamedTuple):
    """Those of each term in turn: in the pages' own text, and then in their paths and anchors."""

    terms: list[str]
    owners: Array
    """The number of each posting's term."""
    pages: Array
    counts: Array
    """Fields by postings."""
    pruned: Array
    """For each term, the pages that have lost it to pruning."""
    places: Places | None


class PostingsReader:
    """Serves one thread at a time."""

    def __init__(self, folder: Folder, snapshot: Snapshot, decoder: Decoder, firsts: Array) -> None:
        self.decoder = decoder
        self._tables = [
            CodedPostings(folder, table, snapshot.tables.get(table.name, []))
            for table in (POSTINGS, ANCHOR_POSTINGS)
        ]
        self._groups = RowGroups([part for one in self._tables for part in one.lookups.values()])
        segments = np.array([segment for one in self._tables for segment in one.lookups], int)
        self._first_pages = firsts[segments].astype(np.uint32)
        self._page_counts = np.diff(firsts)[segments]
        self._text_parts = len(self._tables[0].lookups)
        # A query's new words are as a rule asked for twice: for its phrases, and then singly.
        self._last: tuple[int, Postings] | None = None

    def read(
        self, terms: Collection[str] | None, with_anchors: bool, with_positions: bool = False
    ) -> Iterator[Postings]:
        """Those of these terms, or of all, a run of terms at a time. Some may have none."""
        parts = len(self._first_pages) if with_anchors else self._text_parts
        if terms is None:
            found, rows = self._groups.find_all(parts, with_positions)
            yield from self._in_runs(found.to_pylist(), rows, with_positions)
            self._groups.forget()
            return
        ordered, last, self._last = sorted(terms), self._last, None
        if last and not with_positions and (last[0], last[1].terms) == (parts, ordered):
            yield last[1]
            return
        for first in range(0, len(ordered), FOUND_AT_ONCE):
            ours = ordered[first : first + FOUND_AT_ONCE]
            rows = self._groups.find(ours, parts, with_positions)
            for postings in self._in_runs(ours, rows, with_positions):
                self._last = (parts, postings) if with_positions else None
                yield postings

    def terms_starting(self, prefix: str) -> set[str]:
        return {term for table in self._tables for term in table.terms_starting(prefix)}

    def _in_runs(self, terms: list[str], rows: Rows, with_positions: bool) -> Iterator[Postings]:
        totals = self._groups.df[rows.slots].cumsum()
        if not len(totals):
            return
        if totals[-1] <= DECODED_AT_ONCE:
            yield self._decode(terms, rows, with_positions)
            return
        cuts = rows.terms[np.flatnonzero(np.diff(totals // DECODED_AT_ONCE))]
        for first, end in pairwise(sorted({0, *cuts.tolist(), len(terms)})):
            run = slice(*rows.terms.searchsorted([first, end]))
            ours = Rows(rows.terms[run] - first, rows.parts[run], rows.slots[run])
            yield self._decode(terms[first:end], ours, with_positions)

    def _decode(self, terms: list[str], rows: Rows, with_positions: bool) -> Postings:
        cells = self._groups.cells(rows.slots)
        starts, pages, counts = decoded = self.decoder.counts(cells, self._page_counts[rows.parts])
        places = self.decoder.positions(cells, decoded) if with_positions else None
        sizes = starts[1:] - starts[:-1]
        pages += self._first_pages[rows.parts].repeat(sizes)
        pruned = np.bincount(rows.terms, cells.df - sizes, len(terms))
        return Postings(terms, rows.terms.repeat(sizes), pages, counts, pruned, places)
