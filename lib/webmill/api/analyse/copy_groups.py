"""Answer questions about copies from one snapshot."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.api.reader import View
from webmill.arrays import find_sorted, numbers
from webmill.copies.tables import COPIES, REPLICAS
from webmill.errors import NotBuiltError
from webmill.graph import hosts


class CopyView:
    def __init__(self, view: View) -> None:
        self._view, self._pages, self._copies = view, view.pages, read_copies(view)

    def copies_of(self, page: str, k: int) -> pa.Table:
        own_id = self._pages.id_of(page)
        own = self._copies.filter(pc.field("id") == own_id)
        group = self._copies.filter(pc.is_in(self._copies["group_id"], own["group_id"]))
        others = group.filter(pc.field("id") != own_id)
        is_exact = numbers(pc.is_in(others["exact_id"], own["exact_id"]))
        shown = np.argsort(~is_exact, kind="stable")[:k]
        return self._describe(others.take(shown)).append_column("is_exact", [is_exact[shown]])

    def largest_groups(self, k: int) -> pa.Table:
        firsts = self._copies.filter(pc.field("id") == pc.field("group_id"))
        firsts = firsts.sort_by([("group_size", "descending")]).slice(0, min(k, len(firsts)))
        titles = self._describe(firsts)["title"]
        return pa.table({"group_id": firsts["id"], "pages": firsts["group_size"], "title": titles})

    def replicas(self) -> pa.Table:
        from webmill.copies.replicas import confirm, pair_sites  # SciPy takes a moment to load
        from webmill.graph.mirrors import keys_of_copies

        if self._view.has(REPLICAS) or not len(self._copies):
            return self._view.read(REPLICAS)
        settings, places = self._view.settings, self._pages.places
        depth = settings.graph.site_depth
        pairs = pair_sites(keys_of_copies(self._copies, places.filter(hosts.PUBLISHED), depth))
        return confirm(pairs, hosts.count_pages(places, depth), settings.copies.replica_share)

    def _describe(self, copies: pa.Table) -> pa.Table:
        return self._pages.describe(find_sorted(copies["id"], self._pages.places["id"]))


def read_copies(view: View) -> pa.Table:
    if not view.has(COPIES):
        raise NotBuiltError("table of copies", "--also copies")
    return view.read(COPIES).combine_chunks()
