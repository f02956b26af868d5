"""Score each page as an authority and as a hub."""

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.graph.settings import GraphSettings
from webmill.graph.tables import HITS

from .numbering import NODES, STEPS
from .whole import GRAPH, INPUTS, number_whole_graph, page_graph


def score(nodes: pa.Table, task: Task) -> pa.Table:
    limit = task.settings(GraphSettings).hits_iterations
    scores, have_settled = page_graph(nodes, task).hits(limit)
    task.count("_settled", have_settled)
    return scores


SCORE = Step("score", reads=NODES, partitions=1, reduce=score, shared=GRAPH, writes=[HITS])


def plan(run: Run) -> Plan:
    yield from number_whole_graph(run)
    if not (yield SCORE)["_settled"]:
        run.note("stopped at graph.hits_iterations, with scores still changing")


JOB = Job(*STEPS, SCORE, plan=plan, needs=["links"], reads=INPUTS)
