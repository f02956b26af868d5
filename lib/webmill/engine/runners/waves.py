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
    def of(cls, stage: Stage) -> Self:
        tasks, reducers = ([task.model_dump_json() for task in wave] for wave in stage)
        if not tasks:  # nothing to shuffle
            tasks, reducers = reducers, []
        carried = [(task, reducers[at :: len(tasks)]) for at, task in enumerate(tasks)]
        return cls(carried, len(reducers))


def task_failure(log: str) -> str | None:
    """Find the line of a failed task among what a cluster has wrapped around it."""
    found = re.findall(r"^webmill\.errors\.WebmillError: (.+)", log, re.MULTILINE)
    return found[-1] if found else None
