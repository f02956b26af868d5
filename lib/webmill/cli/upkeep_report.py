"""The wording that the commands for a store's upkeep share."""

import sys
from dataclasses import asdict

from webmill.api.upkeep.snapshots import Entry
from webmill.cli.text import one_line, print_json


def say(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(noun: str, numbers: list[int]) -> str:
    return f"{noun}{'' if len(numbers) == 1 else 's'} {', '.join(map(str, numbers))}"


def show_entry(entry: Entry, advice: str, as_json: bool) -> None:
    if as_json:
        print_json(asdict(entry))
        return
    changes = f"{entry.added:,} added, {entry.changed:,} changed, {entry.removed:,} removed"
    pages = counted(entry.pages or 0, "page")
    say(f"Snapshot {entry.snapshot} ({entry.action}) has {pages}: {changes}.")
    say(advice)
