"""What the jobs of one run share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from webmill.engine.memory import Memory
from webmill.engine.messages import Runner
from webmill.engine.report import Watcher
from webmill.store.writer import Writer


@dataclass(frozen=True)
class Workplace:
    writer: Writer
    runner: Runner
    settings: dict[str, dict[str, Any]]
    watcher: Watcher
    memory: Memory
    stages: Iterator[int] = field(default_factory=count)
    checkpoints: Iterator[int] = field(default_factory=count)
