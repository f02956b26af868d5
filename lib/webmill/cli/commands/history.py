"""webmill history"""

import webmill
from webmill.cli import options
from webmill.cli.text import one_line, print_json, print_line

COUNTS = ("pages", "added", "changed", "removed")


def history(store: options.Store = "store", as_json: options.AsJson = False) -> None:
    """List the kept snapshots, the newest first."""

    entries = webmill.history(store)
    if as_json:
        for entry in entries:
            print_json(entry)
        return
    print(f"snapshot  {'started (UTC)':16}{''.join(f'{name:>11}' for name in COUNTS)}  made by")
    for entry in entries:
        started = f"{entry.started:%Y-%m-%d %H:%M}" if entry.started else ""
        counts = (getattr(entry, name) for name in COUNTS)
        cells = "".join(f"{'?':>11}" if count is None else f"{count:11,}" for count in counts)
        print_line(f"{entry.snapshot:8}  {started:16}{cells}  {entry.action}")
        for alert in entry.alerts:
            print(f"{'':10}{one_line(alert)}")
