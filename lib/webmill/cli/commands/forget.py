"""webmill forget"""

import sys
from typing import Annotated

from typer import Argument, Option, confirm

import webmill
from webmill.api.units import counted, listed
from webmill.cli import options
from webmill.cli.text import one_line, print_json, print_line, say


def forget(
    patterns: Annotated[
        list[str] | None,
        Argument(metavar="PATTERN", help="A whole id or URL, in which * stands for any text."),
    ] = None,
    store: options.Store = "store",
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the pages that match.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask, even on a terminal.")] = False,
    accept_changes: Annotated[
        bool, Option("--accept-changes", help="Go ahead even if other pages would go too.")
    ] = False,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Purge pages from every snapshot, and keep them out.

    A crawl still asks for them, to reach the pages behind them: crawl.exclude stops that.
    Without a PATTERN, this lists the patterns that are kept out.
    """
    from webmill.cli.progress import Progress

    if not patterns:
        for pattern in webmill.forgotten_patterns(store):
            print_json({"pattern": pattern}) if as_json else print_line(pattern)
        return
    forgotten = webmill.forget(patterns, store, dry_run=True)
    for page in () if as_json else forgotten.pages:
        print(one_line(page), flush=True)
    pages = counted(len(forgotten.pages), "page")
    if not dry_run:
        if not yes and sys.stdin.isatty() and sys.stderr.isatty():
            confirm(f"Purge {pages} from every snapshot, for good?", abort=True, err=True)
        with Progress() as progress:
            forgotten = webmill.forget(
                patterns,
                store,
                accept_changes=accept_changes,
                runner=runner,
                workers=workers,
                watcher=progress,
            )
    if as_json:
        print_json(forgotten)
    elif dry_run:
        say(f"Would forget {pages}.")
    else:
        say(f"Forgot {pages}: purged {listed('snapshot', forgotten.snapshots)}.")
