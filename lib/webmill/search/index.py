"""A snapshot's segments as one index, in which pages are numbered in the order of their ids."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, offsets_of, whole
from webmill.errors import WebmillError
from webmill.graph.tables import RANKS
from webmill.index import tables
from webmill.index.decode import SCORING_COLUMNS, decode_counts
from webmill.kernel import Array
from webmill.store.folder import Folder
from webmill.store.lookup import Lookup
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot
from webmill.table import STRING, Table
from webmill.text.fields import FIELD_NAMES


class Postings(NamedTuple):
    """Term t has the postings starts[t] to starts[t + 1], in the order of their pages."""

    starts: Array
    pages: Array
    counts: Array
    """Fields by postings."""


class Index:
    def __init__(self, folder: Folder, snapshot: Snapshot) -> None:
        if tables.POSTINGS.name not in snapshot.tables:
            raise WebmillError(f"{folder.location} has no index: build it with webmill run")
        self._folder, self._snapshot = folder, snapshot
        self._lookups: dict[str, dict[int, Lookup]] = {}
        sizes = {part.partition: part.rows for part in snapshot.tables[tables.PAGES.name]}
        self._sizes = np.array([sizes.get(segment, 0) for segment in range(max(sizes) + 1)])
        self._firsts = offsets_of(self._sizes)
        self.page_count = int(self._firsts[-1])

    @cached_property
    def ids(self) -> pa.Array:
        return whole(self._read(tables.LENGTHS.only("id"))["id"])

    @cached_property
    def languages(self) -> pa.Array:
        return whole(self._read(tables.LENGTHS.only("language"))["language"])

    @cached_property
    def lengths(self) -> Array:
        """The tokens in each field of each page, as fields by pages."""
        total = np.zeros((len(FIELD_NAMES), self.page_count))
        for table in (tables.LENGTHS, tables.ANCHOR_LENGTHS):
            if rows := self._read(table.only(*FIELD_NAMES)):
                total += [numbers(column) for column in rows.columns]
        return total

    @cached_property
    def ranks(self) -> Array:
        """PageRank; equal for all pages if it was not built."""
        ranks = numbers(self._read(RANKS.only("pagerank"))["pagerank"])
        return ranks if len(ranks) else np.full(self.page_count, 1 / max(self.page_count, 1))

    def page(self, number: int, columns: list[str]) -> pa.Table:
        segment = int(np.searchsorted(self._firsts, number, "right")) - 1
        return self._open(tables.PAGES)[segment].row(number - int(self._firsts[segment]), columns)

    def coded_postings(self, table: Table, terms: Collection[str] | None) -> pa.Table:
        """The rows of these terms, or of all, with the segment of each."""
        wanted = None if terms is None else pa.array(terms, STRING)
        pieces = [table.only(*SCORING_COLUMNS).empty()]
        segments = []
        for segment, lookup in self._open(table).items():
            pieces.append(lookup.around(terms, SCORING_COLUMNS))
            segments.append(np.full(len(pieces[-1]), segment))
        rows = pa.concat_tables(pieces).append_column(
            "segment", pa.chunked_array(segments, pa.int64())
        )
        return rows if wanted is None else rows.filter(pc.is_in(rows["term"], wanted))

    def decode(self, rows: pa.Table, term_numbers: Array, term_count: int) -> Postings:
        """Decode rows that are in the order of their terms' numbers, then of their segments."""
        segments = numbers(rows["segment"])
        row_starts, pages, counts = decode_counts(rows, self._sizes[segments])
        pages += np.repeat(self._firsts[segments].astype(np.uint32), np.diff(row_starts))
        starts = row_starts[offsets_of(np.bincount(term_numbers, minlength=term_count))]
        return Postings(starts, pages, counts)

    def _read(self, table: Table) -> pa.Table:
        return read_parts(self._folder, table, self._snapshot.tables.get(table.name, []))

    def _open(self, table: Table) -> dict[int, Lookup]:
        if table.name not in self._lookups:
            parts = [part for part in self._snapshot.tables.get(table.name, []) if part.rows]
            self._lookups[table.name] = {
                part.partition: Lookup(self._folder, table, part) for part in parts
            }
        return self._lookups[table.name]
