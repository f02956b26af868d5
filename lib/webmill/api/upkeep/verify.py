"""Check every file of a store, and rebuild the damaged ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from webmill.crawl.tables import NAVIGATION, PROBES, RESPONSES, URLS, VERDICTS
from webmill.engine.job import SKIPPED
from webmill.engine.report import Watcher
from webmill.graph.tables import OUTLINKS
from webmill.index.tables import ADDRESSES, ORIGINS, PAGES
from webmill.pipeline.salvage import salvage
from webmill.pipeline.upkeep import Upkeep, upkeep_of
from webmill.refresh.changes import CHANGES
from webmill.settings import PathLike
from webmill.store.garbage import collect_garbage
from webmill.store.integrity import Damage, inspect_store
from webmill.store.kept import ROLL, existing_store, kept_snapshots
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot

UNDERIVED = [
    table.name
    for table in (RESPONSES, URLS, VERDICTS, PROBES, NAVIGATION, OUTLINKS, CHANGES, SKIPPED)
]


@dataclass(frozen=True)
class Loss:
    snapshot: int
    what: str
    pages: list[str] = field(default_factory=list)
    """The ids of the pages concerned, where they are known."""


@dataclass(frozen=True)
class Verdict:
    snapshots: list[int]
    parts: int
    damage: list[Damage]
    """What was found. After a repair, no snapshot needs these files."""
    losses: list[Loss] = field(default_factory=list)
    """What a repair could not bring back."""


def verify(
    store: PathLike = "store",
    *,
    repair: bool = False,
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> Verdict:
    """Compare every kept snapshot's files with their digests. A repair fetches nothing."""
    if not repair:
        return Verdict(*inspect_store(existing_store(store)))
    with upkeep_of(store, runner, workers, watcher, past_damage=True) as upkeep:
        found = inspect_store(upkeep.folder)
        return Verdict(*found, _repair(upkeep, found.damage) if found.damage else [])


def _repair(upkeep: Upkeep, damage: list[Damage]) -> list[Loss]:
    manifests = [entry for entry in damage if not entry.table]
    losses = [
        Loss(entry.snapshots[0], f"its manifest was {entry.fault}, so it is no longer kept")
        for entry in manifests
    ]
    damaged, kept = {entry.file for entry in damage}, kept_snapshots(upkeep.folder)
    newest, last_damaged = upkeep.newest.number, max(max(entry.snapshots) for entry in damage)
    for snapshot in filter(None, kept.values()):
        mended = upkeep.shared(snapshot)
        if mended.part_names & damaged:
            mended = _mend(upkeep, mended, damaged, before=kept.get(snapshot.number - 1))
            losses += _losses(upkeep, snapshot, mended, damaged)
        # Readers notice a new snapshot, but not a manifest that was replaced.
        if snapshot.number == newest <= last_damaged:
            since = mended if _is_damaged(snapshot, ORIGINS.name, damaged) else snapshot
            upkeep.commit(upkeep.with_changes(mended, since), "repair")
        if snapshot.part_names & damaged:
            upkeep.rewrite(mended)
    if upkeep.writer.holds_lock():
        upkeep.folder.delete(ROLL, *(entry.file for entry in manifests))
    collect_garbage(upkeep.writer, keep=len(kept) + 1)  # the damaged files, and no snapshot
    return losses


def _is_damaged(snapshot: Snapshot, table: str, damaged: set[str]) -> bool:
    return any(part.name in damaged for part in snapshot.tables.get(table, ()))


def _mend(
    upkeep: Upkeep, snapshot: Snapshot, damaged: set[str], before: Snapshot | None
) -> Snapshot:
    built = upkeep.rebuild(salvage(upkeep, snapshot, damaged))
    has_changes = not _is_damaged(snapshot, CHANGES.name, damaged)
    if not has_changes and before and not _is_damaged(before, ORIGINS.name, damaged):
        return upkeep.with_changes(built, since=before)
    changes = snapshot.without(damaged).tables[CHANGES.name] or built.tables[CHANGES.name]
    return replace(built, tables=built.tables | {CHANGES.name: changes})


def _losses(upkeep: Upkeep, old: Snapshot, new: Snapshot, damaged: set[str]) -> Iterator[Loss]:
    whole = old.without(damaged)
    known = set().union(*(_ids(upkeep, whole, table.name) for table in (ADDRESSES, PAGES)))
    gone = sorted(known - _ids(upkeep, new, ADDRESSES.name))
    if count := max(len(gone), old.rows(PAGES.name) - new.rows(PAGES.name)):
        yield Loss(old.number, f"{count:,} pages are lost, as no source gave them again", gone)
    if not _is_damaged(old, ORIGINS.name, damaged):
        changes = upkeep.with_changes(new, since=old).tables[CHANGES.name]
        rows = read_parts(upkeep.folder, CHANGES, changes).to_pylist()
        if newer := [row["id"] for row in rows if row["change"] != "removed"]:
            yield Loss(old.number, f"{len(newer):,} pages are as their files are now", newer)
    for table in UNDERIVED:
        if _is_damaged(old, table, damaged) and (count := old.rows(table) - new.rows(table)) > 0:
            yield Loss(old.number, f"{count:,} rows of {table} are lost")


def _ids(upkeep: Upkeep, snapshot: Snapshot, table: str) -> set[str]:
    return set(
        read_parts(upkeep.folder, PAGES.only("id"), snapshot.tables[table])["id"].to_pylist()
    )
