"""Follow a command that commits a snapshot, and report on it."""

from collections.abc import Callable
from dataclasses import asdict

from webmill.cli.progress import Progress
from webmill.cli.text import print_json, say
from webmill.engine.report import JobReport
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


def print_summary(reports: list[JobReport], closing: str) -> None:
    lines = [line for report in reports if not report.unchanged for line in _describe(report)]
    if unchanged := [report.job for report in reports if report.unchanged]:
        lines.append(f"Unchanged: {', '.join(unchanged)}.")
    for line in (*lines, closing):
        say(line)


def _describe(report: JobReport) -> list[str]:
    counts = report.tables | report.counters | {"tasks reused": report.reused_tasks}
    facts = [f"{name} {count:,}" for name, count in counts.items() if count and name != "changes"]
    details = [f"skipped {count:,}: {reason}" for reason, count in report.skipped.items()]
    if not (facts or details or report.notes):
        return []
    headline = f"{report.job:10}{report.seconds:7.1f} s  {', '.join(facts) or 'no rows'}"
    return [headline, *(f"{'':21}{detail}" for detail in details + report.notes)]
