"""What passes between the planner and the runners. All of it can be written as JSON."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel

from webmill.store.parts import Part

PARTITION = "partition"


class JobReference(NamedTuple):
    name: str
    location: str
    """module:attribute, or the path of a user's file."""
    source: str | None
    """The text of a user's file, which a cluster's workers could not read."""


class TaskSpec(BaseModel, defer_build=True):
    store: str
    run: str
    job: JobReference
    step: str
    stage: int
    """How many steps of the run came before."""
    phase: Literal["map", "reduce"]
    number: int
    """The task's place among the map tasks, or the partition that it reduces."""
    partitions: int
    """How many partitions a map task shuffles to."""
    rows: list[Part]
    tables: dict[str, list[Part]]
    params: dict[str, Any]
    settings: dict[str, dict[str, Any]]
    by_reference: bool = False
    """Set by a runner whose reducers can map scratch files: rows may be shuffled as numbers."""


class TaskResult(BaseModel, defer_build=True):
    phase: Literal["map", "reduce"]
    number: int
    tables: dict[str, list[Part]] = {}
    counters: dict[str, int] = {}
    used: dict[str, Any] = {}
    """The sections of the settings that the task looked at, and its PARTITION if it asked."""
    error: str | None = None
    """A fault in the input, which no retry would cure."""


class Stage(NamedTuple):
    """The tasks of one step. What `tasks` shuffle goes to `reducers`, if there are any."""

    tasks: list[TaskSpec]
    reducers: list[TaskSpec]

    @property
    def size(self) -> int:
        return len(self.tasks) + len(self.reducers)


class Runner(Protocol):
    def run(self, stage: Stage) -> Iterator[TaskResult | None]:
        """Run every task of a stage, and yield one result for each, in any order.

        To run several stages at once, yield None before each wait, and wait only while none of
        them has anything to yield. The driver gives the others their turns in between.
        """

    def close(self) -> None:
        """Stop whatever still runs."""
