"""How a job that reads sources passes on, without parsing it, input that it has met before."""

from dataclasses import replace

import pyarrow.compute as pc

from webmill.arrays import Column, numbers, whole
from webmill.engine import Step, Task
from webmill.index.tables import DOCUMENTS, ORIGINS
from webmill.kernel import Array
from webmill.refresh.origins import as_unchanged, reusable

EARLIER_ORIGINS = ORIGINS.earlier
KNOWN = replace(ORIGINS, name="known_origins", scratch=True)
"""For a step that shuffles by origin into as many partitions as PLACE_ORIGINS did."""

PLACE_ORIGINS = Step(
    "place origins",
    reads=EARLIER_ORIGINS,
    key="origin",
    reduce=lambda origins, task: reusable(origins),
    writes=[KNOWN],
)


def pass_on_known(origins: Column, task: Task) -> Array:
    """Append the earlier documents of these origins to DOCUMENTS. Return which origins had any."""
    known = task.read(KNOWN, pc.field("origin").isin(whole(origins)))
    task.emit(DOCUMENTS, as_unchanged(known))
    task.count("unchanged", len(known))
    return numbers(pc.is_in(origins, known["origin"]))
