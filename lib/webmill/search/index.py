"""A snapshot's segments as one index, in which pages are numbered in the order of their ids."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from webmill.arrays import find_sorted, numbers, whole
from webmill.errors import NotBuiltError, UsageError
from webmill.graph.tables import RANKS
from webmill.index import tables
from webmill.index.decode import Decoder
from webmill.kernel import Array
from webmill.search.pages import Pages
from webmill.search.postings import PostingsReader
from webmill.store.folder import Folder
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot
from webmill.table import STRING, Table
from webmill.text.fields import FIELD_NAMES, Field
from webmill.text.languages import stemmers_of
from webmill.text.settings import TextSettings


class Index:
    def __init__(
        self, folder: Folder, snapshot: Snapshot, text: TextSettings, decoder: Decoder
    ) -> None:
        if tables.POSTINGS.name not in snapshot.tables:
            raise NotBuiltError("index")
        self._folder, self._snapshot, self.text_settings = folder, snapshot, text
        self.pages = Pages(folder, snapshot.tables[tables.PAGES.name])
        self.page_count = int(self.pages.firsts[-1])
        self._decoder, self.has_positions = decoder, decoder.has_positions

        rows = self.read(tables.LENGTHS)
        self.ids, self.languages = whole(rows["id"]), whole(rows["language"])
        self.page_stemmers, self.stemmers = stemmers_of(self.languages, text)
        self.lengths: Array = np.zeros((len(FIELD_NAMES), self.page_count))
        """The tokens in each field of each page, as fields by pages."""
        for counted in filter(None, (rows, self.read(tables.ANCHOR_LENGTHS.only(*FIELD_NAMES)))):
            self.lengths += [numbers(counted[name]) for name in FIELD_NAMES]
        self.text_lengths: Array = self.lengths[: Field.ANCHOR].sum(axis=0)
        """The tokens in each page's title and text."""

    @cached_property
    def postings(self) -> PostingsReader:
        return PostingsReader(self._folder, self._snapshot, self._decoder, self.pages.firsts)

    @cached_property
    def ranks(self) -> Array:
        """PageRank; equal for all pages if it was not built."""
        ranks = numbers(self.read(RANKS.only("pagerank"))["pagerank"])
        return ranks if len(ranks) else np.full(self.page_count, 1 / max(self.page_count, 1))

    def idf(self, df: Array) -> Array:
        """BM25's, in the form that stays above 0."""
        return np.asarray(np.log((self.page_count + 1) / (np.minimum(df, self.page_count) + 0.5)))

    def number_of(self, page_id: str) -> int | None:
        wanted = pa.array([page_id.encode(errors="replace")], STRING)
        number = int(find_sorted(wanted, self.ids)[0])
        return number if number >= 0 else None

    def find_page(self, name: str) -> int:
        """The number of the page with this id or URL."""
        if (page := self.number_of(name)) is None:
            page = self.pages.column("url").index(name.encode(errors="replace")).as_py()
        if page < 0:
            raise UsageError(f"no page has the id or URL {name}")
        return page

    def has_template(self, page: int) -> bool:
        return bool(self.lengths[Field.TEMPLATE, page])

    def main_text(self, page: int) -> pa.Buffer:
        """The UTF-8 of a page's text without its template."""
        main = self.pages.value(page, "main_text").as_buffer() if self.has_template(page) else None
        return self.pages.value(page, "text").as_buffer() if main is None else main

    def has(self, table: Table) -> bool:
        return table.name in self._snapshot.tables

    def rows(self, table: Table) -> int:
        return sum(part.rows for part in self._snapshot.tables.get(table.name, ()))

    def read(self, table: Table, segment: int | None = None) -> pa.Table:
        """A whole table, or its rows for one segment."""
        parts = self._snapshot.tables.get(table.name, [])
        return read_parts(self._folder, table, [p for p in parts if segment in (None, p.partition)])
