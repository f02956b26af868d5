"""Steps that learn from the samples, with all of a layout's pages in one task."""

from typing import NamedTuple

from webmill.engine import Run, Step, Table
from webmill.engine.job import Function
from webmill.layout.tables import SAMPLES


class Learning(NamedTuple):
    """Two ways to one result. A later run can reuse only that of a step that does not shuffle."""

    gathered: Step
    shuffled: Step

    def step_for(self, run: Run) -> Step:
        return self.gathered if run.partitions_for(SAMPLES) == 1 else self.shuffled


def by_layout(name: str, reduce: Function, writes: Table) -> Learning:
    return Learning(
        Step(name, SAMPLES, [writes], reduce=reduce, partitions=1),
        Step(f"{name} by layout", SAMPLES, [writes], reduce=reduce, key="layout"),
    )
