"""webmill verify"""

from dataclasses import asdict
from typing import Annotated

from typer import Option

import webmill
from webmill.api.units import counted, listed
from webmill.cli import options
from webmill.cli.text import one_line, print_json, print_line, say
from webmill.errors import WebmillError


def verify(
    store: options.Store = "store",
    repair: Annotated[
        bool, Option("--repair", help="Rebuild what can be, without fetching.")
    ] = False,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Check every file of every kept snapshot against its digest.

    The exit status is 1 if there is damage or, with --repair, if something could not be rebuilt.
    """
    from webmill.cli.progress import Progress

    with Progress() as progress:
        verdict = webmill.verify(
            store, repair=repair, runner=runner, workers=workers, watcher=progress
        )
    if as_json:
        print_json(asdict(verdict) | {"damage": [entry._asdict() for entry in verdict.damage]})
    else:
        for entry in verdict.damage:
            print_line(f"{entry.file} is {entry.fault} ({listed('snapshot', entry.snapshots)})")
        for loss in verdict.losses:
            print(f"snapshot {loss.snapshot}: {loss.what}")
            for page in loss.pages:
                print(f"    {one_line(page)}")
    files = counted(len(verdict.damage), "file")
    if verdict.damage and not repair:
        raise WebmillError(
            f"found {files} damaged or missing. Rebuild with: webmill verify --repair"
        )
    if verdict.losses:
        raise WebmillError(
            "the store is whole again, but not everything could be rebuilt. "
            "To get what the sources have now: webmill run"
        )
    if not as_json:
        checked = f"{counted(verdict.parts, 'file')} of {listed('snapshot', verdict.snapshots)}"
        say(
            f"Rebuilt {files}; nothing is lost." if verdict.damage else f"Checked {checked}: whole."
        )
