"""webmill run"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json


def run(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="A URL, a file of URLs, a folder, or a JSONL, CSV or Parquet file.",
        ),
    ] = None,
    store: options.Store = "store",
    only: Annotated[
        list[str] | None,
        Option(metavar="STAGE", help="Run just what this needs: pages, index, ranks or a job."),
    ] = None,
    also: Annotated[list[str] | None, Option(metavar="STAGE", help="Run this job too.")] = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    unset: Annotated[
        list[str] | None, Option(metavar="KEY", help="Forget a remembered setting.")
    ] = None,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Crawl or read the sources, then index, rank and mine them.

    A store remembers its sources and settings, so without a SOURCE this builds it anew.
    """
    from webmill.cli.progress import Progress, print_summary

    with Progress() as progress:
        report = webmill.run(
            sources or (),
            store,
            only=only or (),
            also=also or (),
            conf=conf,
            settings=options.parse_settings(assignments),
            unset=unset or (),
            runner=runner,
            workers=workers,
            watcher=progress,
        )
    if as_json:
        for job_report in report.jobs:
            print_json(asdict(job_report))
    else:
        print_summary(report.jobs, f"Snapshot {report.snapshot} is in {store}.")
