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

PAGES_IN_PART = 50_000
MAX_TASKS = 8  # each builds the whole graph again


def relate(_: pa.Table, task: Task) -> None:
    """Each task holds the graph, and answers for some ranges of the pages."""
    graph, settings = page_graph(task.read(NODES), task), task.settings(RelatedSettings)
    parts = np.array_split(np.arange(len(graph.pages)), task.params["parts"])
    for measure in MEASURES:
        sets, hubs = neighbourhoods(graph.links, measure, settings.max_degree)
        if hubs and not task.partition:
            task.count(f"hubs left out of {measure} (related.max_degree)", hubs)
        for pages in parts[task.partition :: MAX_TASKS]:
            rows = graph.related(sets, measure, pages, settings.pages)
            task.emit(RELATED, pa.concat_tables(rows))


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
        parts = ceil(run.rows(NODES) / PAGES_IN_PART)
        yield RELATE.using(min(parts, MAX_TASKS), parts=parts)


JOB = Job(*STEPS, RELATE, plan=plan, needs=["links"], reads=INPUTS)
