"""Read rows of postings as Arrow tables, still coded, from all the segments of one table."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.store.folder import Folder
from webmill.store.lookup import Lookup
from webmill.store.parts import Part
from webmill.table import STRING, Table

LAST_CHARACTER = "\U0010ffff"


class CodedPostings:
    def __init__(self, folder: Folder, table: Table, parts: Sequence[Part]) -> None:
        self._table = table
        self.lookups = {part.partition: Lookup(folder, table, part) for part in parts if part.rows}

    def rows(self, terms: Collection[str], columns: list[str]) -> pa.Table:
        """The rows of these terms, with the segment of each. A term's are in order."""
        groups = {n: lookup.groups_with(terms) for n, lookup in self.lookups.items()}
        rows = self._read(groups, columns)
        return rows.filter(pc.is_in(rows["term"], pa.array(terms, STRING)))

    def terms_starting(self, prefix: str) -> list[str]:
        end = prefix + LAST_CHARACTER
        groups = {n: lookup.groups_between(prefix, end) for n, lookup in self.lookups.items()}
        terms = self._read(groups, ["term"])["term"]
        return list(pc.unique(terms.filter(pc.starts_with(terms, prefix))).to_pylist())

    def _read(self, groups: Mapping[int, list[int]], columns: list[str]) -> pa.Table:
        pieces = {n: self.lookups[n].read(ours, columns) for n, ours in groups.items() if ours}
        rows = pa.concat_tables(pieces.values()) if pieces else self._table.only(*columns).empty()
        segments = np.repeat(np.array([*pieces], np.int32), [*map(len, pieces.values())])
        return rows.append_column("segment", pa.array(segments))
