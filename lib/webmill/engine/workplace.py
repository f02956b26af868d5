"""What the jobs of one run share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from time import perf_counter
from typing import Any

from webmill.engine.memory import Memory
from webmill.engine.messages import Runner
from webmill.engine.report import Watcher
from webmill.store.writer import Writer


class Stopwatch:
    """Each result earns its job the time since the last, so the jobs' times add up to the run's."""

    def __init__(self) -> None:
        self._last = perf_counter()

    def lap(self) -> float:
        earlier, self._last = self._last, perf_counter()
        return self._last - earlier


@dataclass(frozen=True)
class Workplace:
    writer: Writer
    runner: Runner
    settings: dict[str, dict[str, Any]]
    watcher: Watcher
    memory: Memory
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    stages: Iterator[int] = field(default_factory=count)
    checkpoints: Iterator[int] = field(default_factory=count)
