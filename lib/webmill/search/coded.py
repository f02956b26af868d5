"""Fetch rows of postings, still coded, from all the segments of one table.

At first only the row groups that hold the terms are read. Once that has cost as much as reading
them all, all are read and kept, so a process that answers one query and one that answers a million
each pay at most about twice what they must.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import hash_strings, ranges
from webmill.kernel import Array
from webmill.section import MB
from webmill.store.folder import Folder
from webmill.store.lookup import Lookup
from webmill.store.parts import Part
from webmill.table import STRING, Table

MAX_KEPT_BYTES, SMALL_BYTES = 1024 * MB, 128 * MB
LAST_CHARACTER = "\U0010ffff"


class CodedPostings:
    def __init__(self, folder: Folder, table: Table, parts: Sequence[Part]) -> None:
        self._table = table
        self._lookups = {part.partition: Lookup(folder, table, part) for part in parts if part.rows}
        self._size = sum(part.size for part in parts)
        self._groups_to_go = max(sum(len(lookup) for lookup in self._lookups.values()), 1)

    def expect_many(self) -> None:
        """Read a small table whole at the next request, and not in the middle of later ones."""
        if self._size <= SMALL_BYTES:
            self._groups_to_go = 0

    def rows(self, terms: Collection[str] | None, columns: list[str]) -> pa.Table:
        """The rows of these terms, or of all, with the segment of each. A term's are in order."""
        if terms is None:
            return self._read(dict.fromkeys(self._lookups), columns)
        wanted = pa.array(terms, STRING)
        if self._size <= MAX_KEPT_BYTES and self._groups_to_go <= 0:
            kept, hashes, order = self._kept
            keys = np.unique(hash_strings(wanted))
            firsts = hashes.searchsorted(keys)
            chosen = order[ranges(firsts, hashes.searchsorted(keys, "right") - firsts)]
            rows = kept.select([*columns, "segment"]).take(chosen)
        else:
            groups = {n: lookup.groups_with(terms) for n, lookup in self._lookups.items()}
            self._groups_to_go -= sum(map(len, groups.values()))
            rows = self._read(groups, columns)
        return rows.filter(pc.is_in(rows["term"], wanted))

    def terms_starting(self, prefix: str) -> list[str]:
        end = prefix + LAST_CHARACTER
        groups = {n: lookup.groups_between(prefix, end) for n, lookup in self._lookups.items()}
        terms = self._read(groups, ["term"])["term"]
        return list(pc.unique(terms.filter(pc.starts_with(terms, prefix))).to_pylist())

    @cached_property
    def _kept(self) -> tuple[pa.Table, Array, Array]:
        """All the rows; the hashes of their terms, ascending; and the row of each hash."""
        rows = self.rows(None, list(self._table.columns)).combine_chunks()
        hashes = hash_strings(rows["term"])
        order = np.argsort(hashes, kind="stable")
        return rows, hashes[order], order

    def _read(self, groups: Mapping[int, list[int] | None], columns: list[str]) -> pa.Table:
        pieces = {
            n: self._lookups[n].read(ours, columns) for n, ours in groups.items() if ours != []
        }
        rows = pa.concat_tables(pieces.values()) if pieces else self._table.only(*columns).empty()
        segments = np.repeat(np.array([*pieces], np.int32), [*map(len, pieces.values())])
        return rows.append_column("segment", pa.array(segments))
