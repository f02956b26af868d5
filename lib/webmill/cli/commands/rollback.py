"""webmill rollback"""

from typing import Annotated

from typer import Argument

import webmill
from webmill.cli import options
from webmill.cli.show.upkeep import print_entry


def rollback(
    snapshot: Annotated[
        int | None,
        Argument(
            metavar="SNAPSHOT", help="A number from `webmill history`.  [default: the one before]"
        ),
    ] = None,
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Go back to an earlier snapshot, with its sources and settings.

    It is committed again under a new number, so a rollback can be undone by another.
    """
    from webmill.cli.progress import Progress

    with Progress() as progress:
        entry = webmill.rollback(snapshot, store, watcher=progress)
    advice = "The next run reads the sources again: to stay here, pause any schedule."
    print_entry(entry, advice, as_json)
