"""webmill sources"""

from functools import partial
from typing import Annotated

from typer import Argument, Context, Typer

import webmill
from webmill.cli import options
from webmill.cli.show.upkeep import print_entry
from webmill.cli.text import print_json, print_line
from webmill.errors import UsageError

sources = Typer(rich_markup_mode=None)
Given = Annotated[list[str], Argument(metavar="SOURCE", help="A URL, a folder or a file.")]


@sources.callback(invoke_without_command=True)
def by_default(
    context: Context, store: options.Store = "store", as_json: options.AsJson = False
) -> None:
    """List, add and remove a store's sources."""
    if not context.invoked_subcommand:
        show(store, as_json)
    elif store != "store" or as_json:
        raise UsageError(f"write the options after `{context.invoked_subcommand}`")


@sources.command("list")
def show(store: options.Store = "store", as_json: options.AsJson = False) -> None:
    """List the sources. This is the default."""
    for source in webmill.list_sources(store):
        prefix = f"  (ids begin with {source.prefix})" if source.prefix else ""
        print_json(source._asdict()) if as_json else print_line(source.location + prefix)


@sources.command()
def add(
    given: Given,
    store: options.Store = "store",
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Add sources, and bring the store up to date."""
    from webmill.cli.show.run import show_run

    how = {"conf": conf, "runner": runner, "workers": workers}
    settings = options.parse_settings(assignments)
    show_run(partial(webmill.add_source, given, store, settings=settings, **how), as_json)


@sources.command()
def remove(
    given: Given,
    store: options.Store = "store",
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove sources and their pages. The others keep their ids, and nothing is fetched."""
    from webmill.cli.progress import Progress

    with Progress() as progress:
        entry = webmill.remove_source(
            given, store, runner=runner, workers=workers, watcher=progress
        )
    print_entry(
        entry, "Older snapshots still hold the pages. To purge them: webmill forget", as_json
    )
