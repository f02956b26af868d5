"""Delete old snapshots, and the parts that only they held."""

from typing import NamedTuple

from webmill.store.checkpoints import Checkpoints
from webmill.store.folder import Folder
from webmill.store.kept import ROLL, unneeded, write_roll
from webmill.store.parts import run_of
from webmill.store.snapshot import manifest_name, snapshot_numbers
from webmill.store.writer import Writer


class Garbage(NamedTuple):
    snapshots: list[int]
    files: dict[str, int]
    """The bytes of each part."""


def find_garbage(folder: Folder, keep: int) -> Garbage:
    """Only files with the names that webmill gives are ever garbage."""
    numbers, sizes = snapshot_numbers(folder), folder.sizes("data")
    checkpoints = Checkpoints(folder)
    spared = checkpoints.part_names() if checkpoints.recent_request() else set()
    parts = set(filter(run_of, sizes)) - spared
    return Garbage(
        numbers[:-keep],
        {name: sizes[name] for name in sorted(unneeded(folder, parts, numbers[-keep:]))},
    )


def collect_garbage(writer: Writer, keep: int) -> Garbage:
    folder = writer.folder
    try:
        writer.show_newest()  # so that `current` never names a deleted part
    except OSError:  # a full disk must not stop what makes room on it
        folder.delete("current")
    garbage = find_garbage(folder, keep)
    if writer.holds_lock():
        # In this order, nothing that is left names a file that is gone.
        folder.delete(ROLL)
        folder.delete(*map(manifest_name, garbage.snapshots))
        folder.delete(*garbage.files)
        write_roll(folder)
    return garbage
