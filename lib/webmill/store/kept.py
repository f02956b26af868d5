"""The snapshots that a store keeps."""

import re
from collections.abc import Iterable
from contextlib import suppress

from webmill.errors import WebmillError
from webmill.store.folder import Folder, Location
from webmill.store.snapshot import (
    DamagedManifestError,
    Snapshot,
    manifest_name,
    newest_snapshot,
    read_snapshot,
    snapshot_numbers,
)
from webmill.table import STORE_MARKER

ROLL = "data/.snapshots"
"""The numbers of the kept snapshots, by which a manifest that has gone missing is noticed."""
PENDING = "runs/pending"
"""On S3, the manifests that are about to be created. A run that stalls just then loses its lease
and may still commit, so the next holder must spare their parts."""
NAMED_PART = re.compile(r'"((?:data|runs)/[^"]+\.(?:parquet|arrow))"')


def is_store(folder: Folder) -> bool:
    """A copy may have lost the marker, which is a hidden file."""
    if STORE_MARKER in folder.names(""):
        return True
    try:
        return newest_snapshot(folder) is not None
    except DamagedManifestError:
        return False


def existing_store(location: Location) -> Folder:
    folder = Folder(location)
    if not (is_store(folder) and (snapshot_numbers(folder) or read_roll(folder))):
        raise _no_store(location)
    return folder


def kept_snapshots(folder: Folder) -> dict[int, Snapshot | None]:
    """By number, the newest first. None stands for one whose manifest is damaged."""
    kept: dict[int, Snapshot | None] = {}
    for number in reversed(snapshot_numbers(folder)):
        try:
            kept[number] = read_snapshot(folder, number)
        except DamagedManifestError:
            kept[number] = None
        except FileNotFoundError:  # a run has deleted it since it was listed
            continue
    return kept


def unneeded(folder: Folder, names: Iterable[str], numbers: list[int]) -> set[str]:
    """The parts that none of these snapshots lists. A damaged manifest keeps what it mentions."""
    left = set(names).difference(*(_mentioned(folder, name) for name in folder.sizes(PENDING)))
    for number in reversed(numbers):
        if not left:
            break
        try:
            left -= read_snapshot(folder, number).part_names
        except DamagedManifestError:
            left.difference_update(_mentioned(folder, manifest_name(number)))
    return left


def _mentioned(folder: Folder, name: str) -> list[str]:
    return NAMED_PART.findall(folder.open(name).read().decode(errors="replace"))


def read_roll(folder: Folder) -> list[int]:
    with suppress(FileNotFoundError, ValueError):
        return [int(number) for number in folder.open(ROLL).read().split()]
    return []


def write_roll(folder: Folder) -> None:
    folder.create_exclusively(ROLL, " ".join(map(str, snapshot_numbers(folder))).encode())


def open_newest(location: Location) -> tuple[Folder, Snapshot]:
    if not (snapshot := newest_snapshot(folder := Folder(location))):
        raise _no_store(location)
    return folder, snapshot


def _no_store(location: Location) -> WebmillError:
    return WebmillError(
        f"there is no store at {location}: build one with webmill run SOURCE -s {location}"
    )
