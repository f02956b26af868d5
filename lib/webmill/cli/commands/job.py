"""webmill job"""

from collections import defaultdict
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json


def job(
    name: Annotated[
        str, Argument(metavar="NAME", help="A registered job, or a Python file with a JOB.")
    ],
    out: Annotated[str, Option(metavar="DIR", help="Tables are written to DIR/<table>/*.parquet.")],
    inputs: Annotated[
        list[str] | None,
        Option("--in", metavar="TABLE=PATH", help="An input table: a file, a folder or a glob."),
    ] = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Run one job on your own files."""
    from webmill.workers.head_start import start_workers

    start_workers(runner, workers)
    from webmill.cli.progress import Progress
    from webmill.cli.show.run import print_summary

    paths = defaultdict(list)
    for assignment in inputs or ():
        table, path = options.split_assignment("--in", assignment, "TABLE=PATH")
        paths[table].append(path)
    with Progress() as progress:
        report = webmill.job(
            name,
            paths,
            out,
            conf=conf,
            settings=options.parse_settings(assignments),
            runner=runner,
            workers=workers,
            watcher=progress,
        )
    if as_json:
        print_json(report)
    else:
        print_summary([report], f"The tables are in {out}.")
