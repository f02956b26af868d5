"""List the pages most like each page by co-citation, by coupling and by Amsler's measure."""

from math import ceil

import numpy as np
import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.graph.related import neighbourhoods
from webmill.graph.settings import MEASURES, RelatedSettings
from webmill.graph.tables import RELATED

from .numbering import EDGES, NODES, STEPS
from .whole import GRAPH, INPUTS, number_whole_graph, page_graph

ROWS_IN_PART = 500_000
MAX_TASKS = 8  # each builds the whole graph again


def relate(_: pa.Table, task: Task) -> None:
    """Each task holds the graph, and answers for some ranges of the pages."""
    graph, settings = page_graph(task.read(NODES), task), task.settings(RelatedSettings)
    parts = np.array_split(np.arange(len(graph.pages)), task.params["parts"])
    for measure in MEASURES:
        near = neighbourhoods(graph.links, measure, settings.max_degree)
        if near.hubs and not task.partition:
            task.count(f"hubs left out of {measure} (related.max_degree)", near.hubs)
        for pages in parts[task.partition :: MAX_TASKS]:
            task.emit(RELATED, graph.most_alike(near, measure, pages, settings.pages))
        del near  # before the next takes as much room


RELATE = Step(
    "relate",
    reads=NODES.only("number"),
    key="number",
    reduce=relate,
    shared=[NODES, *GRAPH],
    writes=[RELATED],
)


def plan(run: Run) -> Plan:
    yield from number_whole_graph(run)
    if run.rows(EDGES):
        listed = min(run.settings(RelatedSettings).pages, run.rows(NODES))
        parts = ceil(run.rows(NODES) * listed / ROWS_IN_PART)
        yield RELATE.using(min(parts, MAX_TASKS), parts=parts)


JOB = Job(*STEPS, RELATE, plan=plan, needs=["links"], reads=INPUTS)
