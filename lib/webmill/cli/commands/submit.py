"""webmill submit"""

from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json


def submit(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE", help="As for run. The cluster must be able to read it."),
    ] = None,
    store: options.Store = "store",
    to: Annotated[
        str | None,
        Option(metavar="CLUSTER", help="emr, emr-serverless, yarn or spark://HOST:7077."),
    ] = None,
    only: options.Only = None,
    also: options.Also = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    unset: options.Unset = None,
    fetch: options.Fetch = None,
    accept_changes: options.AcceptChanges = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what would be sent, and send nothing.")
    ] = False,
    detach: Annotated[bool, Option("--detach", help="Start the run, and do not wait.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Send a run to Spark, YARN, EMR or EMR Serverless.

    Ships the code, libraries and settings, follows the run and exits with its result. Ctrl-C stops
    the run, and ends any cluster that was made for it.
    """
    from webmill.cli.progress import Progress

    settings = options.parse_settings(assignments) | options.refresh_settings(fetch, accept_changes)
    report = webmill.submit(
        sources or (),
        store,
        to=to,
        only=only or (),
        also=also or (),
        conf=conf,
        settings=settings,
        unset=unset or (),
        dry_run=dry_run,
        detach=detach,
        watcher=Progress(),
    )
    if as_json:
        print_json(report)
    elif dry_run:
        print(report.request, end="")
