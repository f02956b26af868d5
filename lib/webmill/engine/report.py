"""What a run tells its user, while it goes and when it ends."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class JobReport:
    job: str
    seconds: float = 0.0
    tables: dict[str, int] = field(default_factory=dict)
    """The rows of each table that the job wrote."""
    counters: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    """How many inputs were left out, by reason."""
    notes: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    tasks: int = 0
    reused_tasks: int = 0
    """Tasks that did not run, because their earlier results still held."""
    unchanged: bool = False
    """The job had nothing to do."""

    def add(self, counters: Counter[str]) -> None:
        for name, amount in sorted(counters.items()):
            if amount and not name.startswith("_"):
                shown = self.skipped if name.startswith("skipped/") else self.counters
                name = name.removeprefix("skipped/")
                shown[name] = shown.get(name, 0) + amount


class Watcher:
    """Is told how a run goes. This one does nothing about it."""

    def message(self, text: str) -> None:
        pass

    def progress(self, job: str, done: int, total: int) -> None:
        pass

    def finished(self, report: JobReport) -> None:
        pass
