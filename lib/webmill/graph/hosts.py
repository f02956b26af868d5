"""The graph of the hosts, and their ranks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, distinct_rows, encode, numbers, sums_by
from webmill.graph.in_links import Graph
from webmill.graph.pagerank import pagerank
from webmill.graph.settings import PageRankSettings
from webmill.graph.sites import are_on_web, sites_of, split_addresses
from webmill.graph.tables import HOST_LINKS, HOSTS, LINKS

ENDS = LINKS.only("source", "target", "is_internal")
PUBLISHED = pc.field("id") != pc.field("url")
"""The pages whose host cannot be told from their id."""


def crossing_links(links: pa.Table, published: pa.Table, depth: int) -> pa.Table:
    """The links that leave their host, with the columns source_host and target_host."""
    links = links.filter(pc.or_(links["is_internal"].fill_null(True), are_on_web(links["target"])))
    known = sites_of(published, depth)

    def hosts_of(ids: Column) -> Column:
        codes, distinct = encode(ids)
        hosts = known.take(pc.index_in(distinct, published["id"]))
        return pc.coalesce(hosts, split_addresses(distinct, depth)[0]).take(codes)

    ends = {end: links[end] for end in ("source", "target")}
    rows = pa.table(ends | {f"{end}_host": hosts_of(ids) for end, ids in ends.items()})
    return rows.filter(pc.not_equal(rows["source_host"], rows["target_host"]))


def count_links(crossing: pa.Table) -> pa.Table:
    """Two pages count once, however often one links to the other."""
    distinct = distinct_rows(crossing)
    ones = np.ones(len(distinct), np.int64)
    ends = {"source": distinct["source_host"], "target": distinct["target_host"]}
    return add_up(HOST_LINKS.conform(ends | {"links": ones}))


def count_pages(pages: pa.Table, depth: int) -> pa.Table:
    hosts = sites_of(pages, depth)
    return add_up(pa.table({"host": hosts, "pages": np.ones(len(pages), np.int64)}))


def add_up(counts: pa.Table) -> pa.Table:
    """Sum the last column over the rows that agree in all the others, and sort them."""
    keys = counts.column_names[:-1]
    return sums_by(counts, *keys).sort_by([(key, "ascending") for key in keys])


def rank_hosts(sizes: pa.Table, host_links: pa.Table, settings: PageRankSettings) -> pa.Table:
    """Rank the hosts of `sizes`. A host votes once for another, however many links it gives."""
    ends = {end: pc.index_in(host_links[end], sizes["host"]) for end in ("source", "target")}
    sources, targets = map(numbers, pa.table(ends).drop_null().columns)
    graph = Graph.from_edges(sources, targets, len(sizes))
    columns = {
        "host": sizes["host"],
        "pages": sizes["pages"],
        "hosts_in": np.diff(graph.starts),
        "hosts_out": graph.out_degree,
        "pagerank": pagerank(graph, **settings.iteration).ranks,
    }
    return HOSTS.conform(columns)
