"""A snapshot's link graph, read on first use and then kept."""

from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from webmill.api.page_view import each_part
from webmill.api.reader import View
from webmill.arrays import Column, encode, find_sorted
from webmill.copies.tables import COPIES
from webmill.errors import UsageError
from webmill.graph import bowtie, hosts, tables
from webmill.graph.choice import are_chosen, none_chosen
from webmill.graph.hits import ROOT_PAGES
from webmill.graph.matrix import as_graph, link_matrix
from webmill.graph.page_graph import PageGraph
from webmill.graph.pagerank import pagerank
from webmill.graph.related import Neighbourhoods, neighbourhoods
from webmill.graph.settings import Measure
from webmill.kernel import Array
from webmill.search.request import Request


class LinkView:
    def __init__(self, view: View) -> None:
        self._view, self._pages = view, view.pages
        self._settings, self._depth = view.settings, view.settings.graph.site_depth
        self._neighbourhoods = cache(self._neighbourhoods_by)

    def related(self, page: str, k: int, measure: Measure) -> pa.Table:
        number, near = self._pages.number_of(page), self._neighbourhoods(measure)
        rows = self._graph.most_alike(near, measure, np.array([number]), k)
        found = self._pages.describe(self._numbers(rows["related"]))
        return found.append_column("score", rows["score"])

    def pagerank(self, changes: dict[str, Any]) -> pa.Table:
        settings, pages = self._settings.pagerank.model_copy(update=changes), self._pages.places
        if settings == self._settings.pagerank and self._view.has(tables.RANKS):
            return self._view.read(tables.RANKS)
        patterns = settings.personalise
        chosen = np.flatnonzero(are_chosen(pages, patterns)) if patterns else None
        if chosen is not None and not len(chosen):
            raise UsageError(none_chosen(patterns))
        links = self._graph.links
        if settings.without_noise:
            links = self._graph.quiet_links(self._depth, self._settings.noise)
        ranks = pagerank(as_graph(links), **settings.iteration, chosen=chosen).ranks
        return tables.RANKS.conform({"id": pages["id"], "pagerank": ranks})

    def hits(self, query: str | None) -> pa.Table:
        if query is None and self._view.has(tables.HITS):
            return self._view.read(tables.HITS)
        graph = self._graph
        if query is not None:
            found = self._view.searcher.run([query], Request(ROOT_PAGES), True)
            graph = graph.around(self._numbers(found["id"]), self._depth)
        return graph.hits(self._settings.graph.hits_iterations)[0]

    @cached_property
    def bowtie(self) -> pa.Table:
        is_stored = self._view.has(tables.BOWTIE)
        return self._view.read(tables.BOWTIE) if is_stored else self._graph.bowtie()

    def bowtie_parts(self) -> pa.Table:
        copied = self._view.read(COPIES.only("id"))["id"] if self._view.has(COPIES) else None
        return bowtie.summary(self.bowtie, copied)

    def noisy_links(self) -> pa.Table:
        if self._view.has(tables.NOISY_LINKS):
            return self._view.read(tables.NOISY_LINKS)
        return self._graph.noisy_links(self._depth, self._settings.noise)

    def hosts(self) -> pa.Table:
        sizes = hosts.count_pages(self._pages.places, self._depth)
        return hosts.rank_hosts(sizes, self.host_links, self._settings.pagerank)

    @cached_property
    def host_links(self) -> pa.Table:
        if self._view.has(tables.HOST_LINKS):
            return self._view.read(tables.HOST_LINKS)
        published = self._pages.places.filter(hosts.PUBLISHED)
        parts = each_part(self._view, hosts.ENDS)
        crossing = (hosts.crossing_links(links, published, self._depth) for links in parts)
        return hosts.count_links(pa.concat_tables(crossing))

    @cached_property
    def _graph(self) -> PageGraph:
        parts = self._view.snapshot.tables.get(tables.LINKS.name, [])
        self._settings.graph.check_size(sum(part.rows for part in parts))
        ends = [
            [self._numbers(links[end].filter(links["is_internal"])) for end in ("source", "target")]
            for links in each_part(self._view, hosts.ENDS)
        ]
        sources, targets = np.concatenate(ends, axis=1)
        return PageGraph(pages := self._pages.places, link_matrix(sources, targets, len(pages)))

    def _neighbourhoods_by(self, measure: Measure) -> Neighbourhoods:
        return neighbourhoods(self._graph.links, measure, self._settings.related.max_degree)

    def _numbers(self, ids: Column) -> Array:
        codes, distinct = encode(ids)
        return np.asarray(find_sorted(distinct, self._pages.places["id"]).astype(np.int32)[codes])
