"""Delete old snapshots, and the parts that only they held."""

import re
from typing import NamedTuple

from webmill.store.snapshot import manifest_name, read_snapshot, snapshot_numbers
from webmill.store.writer import RUN_NAME, Writer

PART_NAME = re.compile(rf"data/[^/]+/{RUN_NAME.pattern}-\d{{5,}}-[0-9a-f]{{8}}\.parquet")


class Garbage(NamedTuple):
    snapshots: list[int]
    files: dict[str, int]
    """The bytes of each part."""


def find_garbage(writer: Writer, keep: int) -> Garbage:
    """Only files with the names that webmill gives are ever garbage."""
    folder, numbers = writer.folder, snapshot_numbers(writer.folder)
    needed = writer.checkpoints.part_names()
    for number in numbers[-keep:]:
        needed |= read_snapshot(folder, number).part_names
    parts = {name: size for name, size in folder.sizes("data").items() if PART_NAME.fullmatch(name)}
    return Garbage(
        numbers[:-keep], {name: size for name, size in parts.items() if name not in needed}
    )


def collect_garbage(writer: Writer, keep: int) -> Garbage:
    writer.show_newest()  # so that `current` never names a deleted part
    garbage = find_garbage(writer, keep)
    if writer.holds_lock():
        writer.folder.delete(
            *map(manifest_name, garbage.snapshots)
        )  # first: no manifest lacks a part
        writer.folder.delete(*garbage.files)
    return garbage
