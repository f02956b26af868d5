"""Show on standard error how a run goes: as bars on a terminal, and else as a line now and then."""

import sys
from time import monotonic
from typing import TYPE_CHECKING, Self

from webmill.cli.text import one_line, say
from webmill.engine.report import JobReport, Watcher

if TYPE_CHECKING:
    import rich.progress

LOG_SECONDS = 30


class Progress(Watcher):
    """The bars are there within `with`."""

    def __init__(self) -> None:
        self._bars: rich.progress.Progress | None = None
        self._running: dict[str, rich.progress.TaskID] = {}
        self._logged = monotonic()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._bars = _new_bars()
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bars:
            self._bars.stop()

    def message(self, text: str) -> None:
        if self._bars:
            self._bars.console.print(one_line(text))
        else:
            say(text)

    def progress(self, job: str, done: int, total: int) -> None:
        if self._bars:
            if job not in self._running:
                self._running[job] = self._bars.add_task(job)
            self._bars.update(self._running[job], completed=done, total=total)
        elif monotonic() - self._logged > LOG_SECONDS:
            say(f"{job}: {done:,} of {total:,}")
            self._logged = monotonic()

    def finished(self, report: JobReport) -> None:
        if self._bars and report.job in self._running:
            self._bars.remove_task(self._running.pop(report.job))


def _new_bars() -> "rich.progress.Progress":
    from rich import console, progress  # 50 ms, which a log can spare

    return progress.Progress(
        progress.SpinnerColumn(finished_text="✓"),
        progress.TextColumn("{task.description:10}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True, markup=False, highlight=False, soft_wrap=True),
        transient=True,
    )
