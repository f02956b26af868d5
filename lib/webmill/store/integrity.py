"""Find the files of a store that are missing, or are not what was written."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from xxhash import xxh3_128

from webmill.section import MB
from webmill.store.folder import Folder
from webmill.store.kept import kept_snapshots, read_roll
from webmill.store.snapshot import Snapshot, manifest_name

READERS = 8


class Damage(NamedTuple):
    file: str
    fault: str
    """missing or damaged."""
    table: str | None
    """None for a manifest."""
    snapshots: list[int]
    """Those that need the file."""


class Inspection(NamedTuple):
    snapshots: list[int]
    parts: int
    damage: list[Damage]


def inspect_store(folder: Folder) -> Inspection:
    """Read every file of every kept snapshot. This takes no lock, so a run may be going on."""
    faults: dict[str, str | None] = {}
    while True:
        roll, kept = read_roll(folder), kept_snapshots(folder)
        parts = damaged_parts(folder, list(filter(None, kept.values())), faults)
        manifests = [
            Damage(
                manifest_name(number), "damaged" if number in kept else "missing", None, [number]
            )
            for number in sorted({*roll, *kept})
            if not kept.get(number)
        ]
        # What a run deleted while we read is no damage.
        if not (manifests or parts) or (read_roll(folder), kept_snapshots(folder)) == (roll, kept):
            return Inspection(sorted(kept), len(faults), manifests + parts)


def damaged_parts(
    folder: Folder, snapshots: list[Snapshot], faults: dict[str, str | None]
) -> list[Damage]:
    """`faults` holds the verdicts on files that were read before, and gains the others'."""
    holders, digests = defaultdict(set), {}
    for snapshot in snapshots:
        for table, parts in snapshot.tables.items():
            for part in parts:
                holders[table, part.name].add(snapshot.number)
                digests[part.name] = part.digest
    unread = [name for name in digests if name not in faults]
    with ThreadPoolExecutor(READERS) as pool:
        verdicts = pool.map(lambda name: fault_of(folder, name, digests[name]), unread)
        faults.update(zip(unread, verdicts, strict=True))
    return [
        Damage(name, fault, table, sorted(numbers))
        for (table, name), numbers in sorted(holders.items())
        if (fault := faults[name])
    ]


def fault_of(folder: Folder, name: str, digest: str) -> str | None:
    """Any other error in reading says nothing of the file, and is raised."""
    hasher = xxh3_128()
    try:
        with folder.open(name) as file:
            while chunk := file.read_buffer(8 * MB):
                hasher.update(chunk)
    except FileNotFoundError:
        return "missing"
    return None if hasher.hexdigest() == digest else "damaged"
