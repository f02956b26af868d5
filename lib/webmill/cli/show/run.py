"""Follow a command that commits a snapshot, and report on it."""

from collections.abc import Callable
from dataclasses import asdict

from webmill.cli.progress import Progress, print_summary
from webmill.cli.text import print_json
from webmill.pipeline.report import RunReport, TroubleError


def show_run(build: Callable[..., RunReport], as_json: bool) -> None:
    """Call build with a watcher. A run that was in trouble is reported before its error."""
    try:
        with Progress() as progress:
            report = build(watcher=progress)
    except TroubleError as trouble:
        _print(trouble.report, as_json)
        raise
    _print(report, as_json)


def _print(report: RunReport, as_json: bool) -> None:
    if as_json:
        for job in report.jobs:
            print_json({"snapshot": report.snapshot, **asdict(job)})
    else:
        print_summary(report.jobs, f"Snapshot {report.snapshot} is in {report.store}.")
