"""Read what hits show of their pages, and the columns that filters look at."""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import cached_property
from threading import Lock

import pyarrow as pa

from webmill.arrays import offsets_of, whole
from webmill.index.tables import PAGES
from webmill.section import MB
from webmill.store.folder import Folder
from webmill.store.lookup import Lookup
from webmill.store.parts import Part
from webmill.table import STRING

MAX_CACHED_BYTES = 256 * MB
READ_SINGLY = 10


class Pages:
    def __init__(self, folder: Folder, parts: Sequence[Part]) -> None:
        self._folder = folder
        self._parts = {part.partition: part for part in parts if part.rows}
        segments = range(max(self._parts, default=0) + 1)
        self.firsts = offsets_of([self._parts[n].rows if n in self._parts else 0 for n in segments])
        """The number of each segment's first page, and then the number of pages."""
        self._firsts: list[int] = self.firsts.tolist()
        self._lookups: dict[int, Lookup] = {}
        self._cached = OrderedDict[tuple[int, int, str], pa.Array]()  # the last used comes last
        self._cached_bytes, self._lock = 0, Lock()
        self._headings: dict[int, tuple[pa.Array, pa.Array]] = {}
        self._asked = [0] * len(segments)

    @cached_property
    def own_columns(self) -> list[str]:
        """Those that the records brought with them."""
        names = self._open(min(self._parts)).column_names if self._parts else []
        return [name for name in names if name not in PAGES.columns]

    def column(self, name: str) -> pa.Array:
        pieces = [self._open(segment).read(None, [name])[name] for segment in sorted(self._parts)]
        return pa.concat_arrays([*map(whole, pieces)] or [pa.array([], STRING)])

    def segment_of(self, page: int) -> int:
        return bisect_right(self._firsts, page) - 1

    def value(self, page: int, column: str) -> pa.Scalar:
        values, row = self._group(page, column)
        return values[row]

    def take(self, pages: Sequence[int], columns: Iterable[str]) -> pa.Table:
        groups = {name: [self._group(page, name) for page in pages] for name in columns}
        pieces = {name: [values.slice(row, 1) for values, row in groups[name]] for name in groups}
        return pa.table({name: pa.concat_arrays(ours) for name, ours in pieces.items()})

    def _group(self, page: int, column: str) -> tuple[pa.Array, int]:
        """A column of the page's row group, and the page's row there."""
        segment = self.segment_of(page)
        lookup = self._open(segment)
        group, row = lookup.find_row(page - self._firsts[segment])
        with self._lock:
            values = self._cached.pop(key := (segment, group, column), None)
            if values is None:
                values = whole(lookup.read([group], [column])[column])
                self._cached_bytes += values.get_total_buffer_size()
                while self._cached and self._cached_bytes > MAX_CACHED_BYTES:
                    _, oldest = self._cached.popitem(last=False)
                    self._cached_bytes -= oldest.get_total_buffer_size()
            self._cached[key] = values
        return values, row

    def heading(self, page: int) -> tuple[str | None, str]:
        """A page's URL and title. Those of a segment that hits keep coming from are read whole."""
        segment = self.segment_of(page)
        self._asked[segment] += 1
        if self._asked[segment] <= READ_SINGLY:
            return self.value(page, "url").as_py(), self.value(page, "title").as_py()
        if segment not in self._headings:
            rows = self._open(segment).read(None, ["url", "title"])
            self._headings[segment] = whole(rows["url"]), whole(rows["title"])
        (urls, titles), row = self._headings[segment], page - self._firsts[segment]
        return urls[row].as_py(), titles[row].as_py()

    def _open(self, segment: int) -> Lookup:
        if segment not in self._lookups:
            self._lookups[segment] = Lookup(self._folder, PAGES, self._parts[segment])
        return self._lookups[segment]
