"""Flag the noisy links between sites, each with its reason."""

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task, count_each
from webmill.graph.settings import GraphSettings, NoiseSettings
from webmill.graph.sites import sites_of
from webmill.graph.tables import NOISY_LINKS

from .numbering import NODES, STEPS
from .whole import GRAPH, INPUTS, number_whole_graph, page_graph


def flag(nodes: pa.Table, task: Task) -> pa.Table:
    graph, depth = page_graph(nodes, task), task.settings(GraphSettings).site_depth
    noisy = graph.noisy_links(depth, task.settings(NoiseSettings))
    task.count("sites", len(sites_of(graph.pages, depth).unique()))
    task.count("links checked", graph.links.nnz)
    count_each(noisy["reason"], task)
    return noisy


FLAG = Step("flag", reads=NODES, partitions=1, reduce=flag, shared=GRAPH, writes=[NOISY_LINKS])


def plan(run: Run) -> Plan:
    yield from number_whole_graph(run)
    yield FLAG


JOB = Job(*STEPS, FLAG, plan=plan, needs=["links"], reads=INPUTS)
