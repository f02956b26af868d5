"""Decode the postings of some terms from all the segments, as one list for each term."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, offsets_of, whole
from webmill.index.decode import SCORING_COLUMNS, Decoder, Places
from webmill.index.tables import POSTINGS
from webmill.kernel import Array
from webmill.search.coded import CodedPostings
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot
from webmill.table import Table

DECODED_AT_ONCE = 1 << 20


class Postings(NamedTuple):
    """Term t has the postings starts[t] up to starts[t + 1], in the order of their pages."""

    starts: Array
    pages: Array
    counts: Array
    """Fields by postings."""
    df: Array
    """The pages that have each term, before any pruning."""
    places: Places | None


class PostingsReader:
    def __init__(self, folder: Folder, snapshot: Snapshot, decoder: Decoder, firsts: Array) -> None:
        self._folder, self._snapshot, self._decoder = folder, snapshot, decoder
        self._firsts, self._sizes = firsts.astype(np.uint32), np.diff(firsts)
        self._coded: dict[str, CodedPostings] = {}

    def read(
        self, tables: Sequence[Table], terms: Collection[str] | None, with_positions: bool = False
    ) -> Iterator[tuple[list[str], list[Postings]]]:
        """Yield runs of those terms that exist, or of all, with their postings in each table."""
        columns = [*SCORING_COLUMNS, *["positions"] * with_positions]
        coded = [self.coded(table).rows(terms, columns) for table in tables]
        if not any(coded):
            return
        found = pc.unique(pa.concat_arrays([whole(rows["term"]) for rows in coded]))
        ordered, total_df = [], np.zeros(len(found))
        for rows in coded:
            codes = numbers(pc.index_in(rows["term"], found))
            order = np.argsort(codes, kind="stable")
            ordered.append((rows.take(order), codes[order]))
            total_df += np.bincount(codes, self._decoder.df(rows), len(found))
        del coded
        firsts = np.flatnonzero(np.diff(np.cumsum(total_df) // DECODED_AT_ONCE, prepend=-1))
        for first, end in pairwise([*firsts.tolist(), len(found)]):
            decoded = []
            for rows, codes in ordered:
                run = slice(*np.searchsorted(codes, [first, end]))
                decoded.append(self._decode(rows[run], codes[run] - first, end - first))
            yield found[first:end].to_pylist(), decoded

    def check_positions(self) -> None:
        """Refuse a phrase on an index without positions, whether or not its words exist."""
        if not self._decoder.has_positions:
            self._decode(self.coded(POSTINGS).rows([], list(POSTINGS.columns)), np.zeros(0, int), 0)

    def coded(self, table: Table) -> CodedPostings:
        if table.name not in self._coded:
            parts = self._snapshot.tables.get(table.name, [])
            self._coded[table.name] = CodedPostings(self._folder, table, parts)
        return self._coded[table.name]

    def _decode(self, rows: pa.Table, term_numbers: Array, term_count: int) -> Postings:
        """Decode rows that are in the order of their terms' numbers, then of their segments."""
        segments = numbers(rows["segment"])
        decoded = self._decoder.counts(rows, self._sizes[segments])
        has_positions = "positions" in rows.column_names
        places = self._decoder.positions(rows, decoded) if has_positions else None
        pages = decoded.pages + np.repeat(self._firsts[segments], np.diff(decoded.starts))
        starts = decoded.starts[offsets_of(np.bincount(term_numbers, minlength=term_count))]
        df = np.bincount(term_numbers, self._decoder.df(rows), term_count)
        return Postings(starts, pages, decoded.counts, df, places)
