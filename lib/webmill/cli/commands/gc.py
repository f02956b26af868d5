"""webmill gc"""

from typing import Annotated

from typer import Option

import webmill
from webmill.api.units import counted, listed, size
from webmill.cli import options
from webmill.cli.text import print_json, say


def gc(
    store: options.Store = "store",
    keep: Annotated[
        int | None,
        Option(metavar="N", help="How many snapshots stay, this once.  [default: store.keep]"),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the files, and delete none.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete old snapshots, and the files that only they need.

    Every run does this too.
    """

    garbage = webmill.gc(store, keep=keep, dry_run=dry_run)
    total = sum(garbage.files.values())
    if as_json:
        print_json({**garbage._asdict(), "bytes": total, "dry_run": dry_run})
    elif garbage.snapshots or garbage.files:
        for name in garbage.files if dry_run else ():
            print(name)
        which = f"{listed('snapshot', garbage.snapshots)} and " if garbage.snapshots else ""
        files = counted(len(garbage.files), "file")
        say(f"{'Would delete' if dry_run else 'Deleted'} {which}{files} ({size(total)}).")
    else:
        say("There is nothing to delete.")
