"""Count the links between hosts, and rank the hosts."""

from dataclasses import replace

import pyarrow as pa

from webmill.engine import STRING, Job, Step, Task
from webmill.graph import hosts
from webmill.graph.settings import GraphSettings, PageRankSettings
from webmill.graph.tables import HOST_LINKS, HOSTS, PLACES

SOME_LINKS = replace(HOST_LINKS, name="some_host_links", scratch=True)
SOME_PAGES = replace(HOSTS.only("host", "pages"), name="some_host_pages", scratch=True)


def crossing_links(links: pa.Table, task: Task) -> pa.Table:
    published = task.read(PLACES, hosts.PUBLISHED)
    return hosts.crossing_links(links, published, task.settings(GraphSettings).site_depth)


def count_links(crossing: pa.Table, task: Task) -> pa.Table:
    return hosts.count_links(crossing)


def count_pages(pages: pa.Table, task: Task) -> pa.Table:
    return hosts.count_pages(pages, task.settings(GraphSettings).site_depth)


def rank(counts: pa.Table, task: Task) -> pa.Table:
    task.emit(HOST_LINKS, host_links := hosts.add_up(counts))
    if not len(sizes := task.read(SOME_PAGES)):  # given links alone, all that they name counts
        named = pa.chunked_array([*counts["source"].chunks, *counts["target"].chunks], STRING)
        sizes = SOME_PAGES.conform({"host": named, "pages": pa.nulls(len(named))})
    return hosts.rank_hosts(hosts.add_up(sizes), host_links, task.settings(PageRankSettings))


LINKS = Step(
    "links",
    reads=hosts.ENDS,
    map=crossing_links,
    key="source",
    reduce=count_links,
    shared=[PLACES],
    writes=[SOME_LINKS],
)
PAGES = Step("pages", reads=PLACES, map=count_pages, writes=[SOME_PAGES])
RANK = Step(
    "rank",
    reads=SOME_LINKS,
    partitions=1,
    reduce=rank,
    shared=[SOME_PAGES],
    writes=[HOSTS, HOST_LINKS],
)

JOB = Job(LINKS, PAGES, RANK, needs=["links"], reads=[hosts.ENDS, PLACES])
