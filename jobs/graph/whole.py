"""What the jobs share whose tasks hold the whole graph, as numbers."""

from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.engine import Plan, Run, Task
from webmill.graph.edges import NodeRows
from webmill.graph.settings import GraphSettings
from webmill.graph.tables import PLACES

from .numbering import EDGES, ENDS, number_graph

if TYPE_CHECKING:
    from webmill.graph.page_graph import PageGraph

INPUTS = (ENDS, PLACES)
GRAPH = (EDGES, PLACES)
"""What a step shares to call `page_graph`."""


def check_size(run: Run) -> None:
    run.settings(GraphSettings).check_size(run.rows(ENDS))


def number_whole_graph(run: Run) -> Plan:
    check_size(run)
    yield from number_graph(run)


def with_urls(nodes: pa.Table, task: Task) -> pa.Table:
    places = task.read(PLACES)
    return nodes.append_column("url", places["url"].take(pc.index_in(nodes["id"], places["id"])))


def page_graph(nodes: pa.Table, task: Task) -> "PageGraph":
    """In the order of the ids, nothing depends on how the nodes were partitioned."""
    from webmill.graph.matrix import link_matrix  # SciPy takes a moment to load
    from webmill.graph.page_graph import PageGraph

    nodes = nodes.sort_by("id").combine_chunks()
    sources, targets = map(NodeRows(numbers(nodes["number"])), task.read(EDGES).columns)
    return PageGraph(with_urls(nodes, task), link_matrix(sources, targets, len(nodes)))
