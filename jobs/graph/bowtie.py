"""Place each page in the bow-tie, and count the pages and the copies of each part."""

import pyarrow as pa

from webmill.copies.tables import COPIES
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.graph.bowtie import summary
from webmill.graph.tables import BOWTIE, BOWTIE_PARTS

from .numbering import NODES, STEPS
from .whole import GRAPH, INPUTS, number_whole_graph, page_graph

COPIED = COPIES.only("id")


def place(nodes: pa.Table, task: Task) -> pa.Table:
    parts = page_graph(nodes, task).bowtie()
    copied = task.read(COPIED)["id"] if task.params["knows_copies"] else None
    task.emit(BOWTIE_PARTS, summary(parts, copied))
    return parts


PLACE = Step(
    "place",
    reads=NODES,
    partitions=1,
    reduce=place,
    shared=[*GRAPH, COPIED],
    writes=[BOWTIE, BOWTIE_PARTS],
)


def plan(run: Run) -> Plan:
    yield from number_whole_graph(run)
    yield PLACE.using(knows_copies=run.has(COPIED))


JOB = Job(*STEPS, PLACE, plan=plan, needs=["links", "copies"], reads=[*INPUTS, COPIED])
