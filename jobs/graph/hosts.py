"""Count the links between hosts, and rank the hosts."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.engine import STRING, Job, Plan, Run, Step, Task
from webmill.graph import hosts
from webmill.graph.settings import GraphSettings, PageRankSettings
from webmill.graph.tables import HOST_LINKS, HOSTS, PLACES

from .numbering import ENDS

SOME_LINKS = replace(HOST_LINKS, name="some_host_links", scratch=True)
SOME_PAGES = replace(HOSTS.only("host", "pages"), name="some_host_pages", scratch=True)


def crossing_links(links: pa.Table, task: Task) -> pa.Table:
    links = links.filter(pc.field("source").is_valid() & pc.field("target").is_valid())
    published = task.read(PLACES, hosts.PUBLISHED)
    return hosts.crossing_links(links, published, task.settings(GraphSettings).site_depth)


def count_links(crossing: pa.Table, task: Task) -> pa.Table:
    return hosts.count_links(crossing)


def count_pages(pages: pa.Table, task: Task) -> pa.Table:
    return hosts.count_pages(pages, task.settings(GraphSettings).site_depth)


def names_in(links: pa.Table, task: Task) -> dict[str, pa.Array]:
    sources, targets = links.drop_null().columns
    return {"id": pa.chunked_array(sources.chunks + targets.chunks, STRING).unique()}


def count_named(names: pa.Table, task: Task) -> pa.Table:
    return count_pages(PLACES.conform({"id": names["id"].unique()}), task)


def rank(counts: pa.Table, task: Task) -> pa.Table:
    host_links = hosts.add_up(counts)
    task.emit(HOST_LINKS, host_links)
    sizes = hosts.add_up(task.read(SOME_PAGES))
    return hosts.rank_hosts(sizes, host_links, task.settings(PageRankSettings))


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
NAMED = Step("named", reads=ENDS, map=names_in, key="id", reduce=count_named, writes=[SOME_PAGES])
RANK = Step(
    "rank",
    reads=SOME_LINKS,
    partitions=1,
    reduce=rank,
    shared=[SOME_PAGES],
    writes=[HOSTS, HOST_LINKS],
)


def plan(run: Run) -> Plan:
    yield LINKS
    yield PAGES if run.has(PLACES) else NAMED
    yield RANK


JOB = Job(LINKS, PAGES, NAMED, RANK, plan=plan, needs=["links"], reads=[hosts.ENDS, PLACES])
