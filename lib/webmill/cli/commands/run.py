"""webmill run"""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options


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
    fetch: Annotated[
        bool | None,
        Option(
            help="Ask the sites again.  [default: yes, unless only later jobs' settings changed]"
        ),
    ] = None,
    accept_changes: Annotated[
        bool,
        Option("--accept-changes", help="Go ahead even if a source would lose most of its pages."),
    ] = False,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Crawl or read the sources, then index, rank and mine them.

    A store remembers its sources and settings, so without a SOURCE this brings it up to date.
    """
    from webmill.cli.run_report import show_run

    settings = options.parse_settings(assignments)
    settings |= {} if fetch is None else {"refresh.fetch": fetch}
    settings |= {"refresh.accept_changes": True} if accept_changes else {}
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
