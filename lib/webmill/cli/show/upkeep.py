"""Print the snapshot that a command has made."""

from typing import TYPE_CHECKING

from webmill.api.units import counted
from webmill.cli.text import print_json, say

if TYPE_CHECKING:
    from webmill.api.upkeep.snapshots import Entry


def print_entry(entry: "Entry", advice: str, as_json: bool) -> None:
    if as_json:
        print_json(entry)
        return
    changes = f"{entry.added:,} added, {entry.changed:,} changed, {entry.removed:,} removed"
    pages = counted(entry.pages or 0, "page")
    say(f"Snapshot {entry.snapshot} ({entry.action}) has {pages}: {changes}.")
    say(advice)
