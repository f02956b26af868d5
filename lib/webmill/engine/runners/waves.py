"""A stage as the driver hands it to a cluster."""

import re
from typing import NamedTuple, Self

from webmill.engine.messages import Stage


class Waves(NamedTuple):
    """The tasks that start at once, and the number of partitions that they shuffle to."""

    first: list[tuple[str, list[str]]]
    """Each task as JSON, with the reduce tasks that it carries into the shuffle."""
    partitions: int

    @classmethod
    def of(cls, stage: Stage, by_reference: bool = False) -> Self:
        # The largest go first, so that no core is left alone with one at the end.
        by_size = sorted(stage.tasks, key=lambda task: -sum(part.size for part in task.rows))
        change = {"by_reference": by_reference}
        tasks, reducers = (
            [task.model_copy(update=change).model_dump_json() for task in wave]
            for wave in (by_size, stage.reducers)
        )
        if not tasks:  # nothing to shuffle
            tasks, reducers = reducers, []
        carried = [(task, reducers[at :: len(tasks)]) for at, task in enumerate(tasks)]
        return cls(carried, len(reducers))


def task_failure(log: str) -> str | None:
    """Find the line of a failed task among what a cluster has wrapped around it."""
    found = re.findall(r"^webmill\.errors\.WebmillError: (.+)", log, re.MULTILINE)
    return found[-1] if found else None
