"""Show a run on standard error: bars while it goes, and a summary when it ends."""

import sys
from time import monotonic
from typing import Self

import rich.progress
from rich.console import Console

from webmill.cli.text import one_line
from webmill.engine.report import JobReport, Watcher

LOG_SECONDS = 30  # how often a log, which cannot show bars, gets a line


class Progress(Watcher):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bars = rich.progress.Progress(
            rich.progress.SpinnerColumn(finished_text="✓"),
            rich.progress.TextColumn("{task.description:10}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._running: dict[str, rich.progress.TaskID] = {}
        self._logged = monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def message(self, text: str) -> None:
        self._console.print(one_line(text))

    def progress(self, job: str, done: int, total: int) -> None:
        if job not in self._running:
            self._running[job] = self._bars.add_task(job)
        self._bars.update(self._running[job], completed=done, total=total)
        if self._bars.disable and monotonic() - self._logged > LOG_SECONDS:
            self.message(f"{job}: {done:,} of {total:,}")
            self._logged = monotonic()

    def finished(self, report: JobReport) -> None:
        if report.job in self._running:
            self._bars.remove_task(self._running.pop(report.job))


def print_summary(reports: list[JobReport], closing: str) -> None:
    lines = [line for report in reports if not report.unchanged for line in _describe(report)]
    if unchanged := [report.job for report in reports if report.unchanged]:
        lines.append(f"Unchanged: {', '.join(unchanged)}.")
    print(*map(one_line, [*lines, closing]), sep="\n", file=sys.stderr)


def _describe(report: JobReport) -> list[str]:
    counts = report.tables | report.counters | {"tasks reused": report.reused_tasks}
    facts = [f"{name} {count:,}" for name, count in counts.items() if count and name != "changes"]
    details = [f"skipped {count:,}: {reason}" for reason, count in report.skipped.items()]
    if not (facts or details or report.notes):
        return []
    headline = f"{report.job:10}{report.seconds:7.1f} s  {', '.join(facts) or 'no rows'}"
    return [headline, *(f"{'':21}{detail}" for detail in details + report.notes)]
