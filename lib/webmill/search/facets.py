"""Which pages lie in each category and on each site: to narrow a search, and to count its hits."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, find_sorted, numbers, offsets_of, ranges, sort_order, whole
from webmill.categories.hierarchy import Hierarchy
from webmill.categories.tables import CATEGORIES, TAXONOMY
from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search.copies import Copies
from webmill.search.hits import Facet, Facets
from webmill.search.index import Index
from webmill.table import STRING

MAX_FACETS = 10_000
HOST = r"(?i)^https?://(?P<host>[^/?]+)"


class Membership:
    """Page pages[i] is in the group names[groups[i]]. The names are in order."""

    def __init__(self, names: pa.Array, pages: Array, groups: Array) -> None:
        self._names, self._pages, self._groups = names, pages, groups

    def pages_in(self, name: str) -> Array:
        [group] = find_sorted(pa.array([name.encode(errors="replace")], STRING), self._names)
        return np.asarray(self._pages[self._groups == group], np.uint32)

    def counts(self, is_hit: Array, copies: Copies) -> list[Facet]:
        ours = is_hit[self._pages]
        counts = copies.count_by(self._groups[ours], self._pages[ours])
        largest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_FACETS)]
        return list(map(Facet, self._names.take(largest).to_pylist(), counts[largest].tolist()))


class Groups:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.has_categories = index.rows(TAXONOMY) > 0

    def facets(self, is_hit: Array, copies: Copies) -> Facets:
        categories = self._categories.counts(is_hit, copies) if self.has_categories else []
        return Facets(categories, self._sites.counts(is_hit, copies))

    def in_category(self, path: str) -> Array:
        """The pages in a category or below it, ascending."""
        if not self.has_categories:
            raise UsageError("this store has no categories: give webmill run categories.labels")
        return self._categories.pages_in(self.hierarchy.find(path))

    def on_site(self, host: str) -> Array:
        return self._sites.pages_in(host.lower())

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy.from_table(self._index.read(TAXONOMY))

    @cached_property
    def _categories(self) -> Membership:
        """A page is once in each category above any of its own."""
        rows = self._index.read(CATEGORIES.only("id", "category"))
        codes, filed = encode(rows["category"])
        names = pa.array(self.hierarchy.categories, STRING).sort()
        above = [self.hierarchy.above(category) for category in filed.to_pylist()]
        ancestors = find_sorted(pa.array([name for ours in above for name in ours], STRING), names)
        starts = offsets_of([*map(len, above)])
        sizes = np.diff(starts)[codes]
        pages = np.repeat(find_sorted(rows["id"], self._index.ids), sizes)
        pairs = np.unique(pages << 32 | ancestors[ranges(starts[codes], sizes)])
        return Membership(names, pairs >> 32, pairs.astype(np.int32))

    @cached_property
    def _sites(self) -> Membership:
        urls = self._index.pages.column("url")
        hosts = whole(pc.struct_field(pc.extract_regex(urls, HOST), "host")).cast(STRING)
        codes, names = encode(pc.utf8_lower(hosts.drop_null()))
        order, place = sort_order(names)
        return Membership(
            names.take(order), np.flatnonzero(numbers(hosts.is_valid())), place[codes]
        )
