"""webmill run"""

from functools import partial
from typing import Annotated

from typer import Argument

import webmill
from webmill.cli import options


def run(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE",
            help="A URL, a file of URLs, a folder, a web archive or a file of records.",
        ),
    ] = None,
    store: options.Store = "store",
    only: options.Only = None,
    also: options.Also = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    unset: options.Unset = None,
    fetch: options.Fetch = None,
    accept_changes: options.AcceptChanges = False,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Crawl or read the sources, then index, rank and mine them.

    A store remembers its sources and settings, so without a SOURCE this brings it up to date.
    """
    from webmill.workers.head_start import start_workers

    start_workers(runner, workers)
    from webmill.cli.show.run import show_run

    settings = options.parse_settings(assignments) | options.refresh_settings(fetch, accept_changes)
    build = partial(
        webmill.run,
        sources or (),
        store,
        only=only or (),
        also=also or (),
        conf=conf,
        settings=settings,
        unset=unset or (),
        runner=runner,
        workers=workers,
    )
    show_run(build, as_json)
