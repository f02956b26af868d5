"""List a store's snapshots, go back to one, and delete old ones."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pyarrow.compute as pc

from webmill import settings as configuration
from webmill.engine.report import Watcher
from webmill.errors import UsageError, WebmillError
from webmill.index.tables import ORIGINS, PAGES
from webmill.pipeline.purge import Purge, patterns_of
from webmill.pipeline.upkeep import upkeep_of
from webmill.refresh.changes import CHANGES
from webmill.settings import PathLike
from webmill.store.folder import Folder
from webmill.store.garbage import Garbage, collect_garbage, find_garbage
from webmill.store.integrity import damaged_parts
from webmill.store.kept import existing_store, kept_snapshots
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot, newest_snapshot, read_snapshot, snapshot_numbers
from webmill.store.writer import RUN_TIME, Writer
from webmill.table import STORE_MARKER

ROLLBACK, KEEP = "rollback to ", "store.keep"


@dataclass(frozen=True)
class Entry:
    snapshot: int
    action: str
    """run, or the command that made it; "damaged" if its manifest cannot be read."""
    started: datetime | None = None
    pages: int | None = None
    added: int | None = None
    changed: int | None = None
    removed: int | None = None
    alerts: tuple[str, ...] = ()


def history(store: PathLike = "store") -> list[Entry]:
    """The kept snapshots, the newest first."""
    folder = existing_store(store)
    return [
        describe(folder, snapshot) if snapshot else Entry(number, "damaged")
        for number, snapshot in kept_snapshots(folder).items()
    ]


def rollback(
    snapshot: int | None = None, store: PathLike = "store", *, watcher: Watcher | None = None
) -> Entry:
    """Commit a kept snapshot again, with its sources and settings: by default, the one before.

    What is forgotten stays so. The next run starts from here, and looks at the sources anew.
    """
    with upkeep_of(store, watcher=watcher) as upkeep:
        folder, newest = upkeep.folder, upkeep.newest
        target = read_snapshot(folder, _number_to_restore(snapshot, newest, folder))
        for damage in damaged_parts(folder, [target], {}):
            raise WebmillError(
                f"snapshot {target.number} needs {damage.file}, which is {damage.fault}: "
                "run webmill verify --repair first"
            )
        if set(patterns := patterns_of(newest)) - set(patterns_of(target)):
            target = Purge(upkeep, patterns, [target]).of(target)
        # An earlier, lower store.keep would delete the history that is being gone through.
        keep = {KEEP: newest.settings[KEEP]} if KEEP in newest.settings else {}
        settings = {key: value for key, value in target.settings.items() if key != KEEP} | keep
        target = replace(target, settings=settings)
        origins = replace(newest, tables={ORIGINS.name: newest.tables.get(ORIGINS.name, [])})
        since = origins.without({damage.file for damage in damaged_parts(folder, [origins], {})})
        restored = upkeep.commit(upkeep.with_changes(target, since), f"{ROLLBACK}{target.number}")
        upkeep.collect_garbage()
        return describe(folder, restored)


def gc(store: PathLike = "store", *, keep: int | None = None, dry_run: bool = False) -> Garbage:
    """Delete all but the newest snapshots, by default `store.keep`, and the parts left unused."""
    if keep is not None and keep < 1:
        raise UsageError(f"keep must be 1 or more, not {keep}")
    folder = existing_store(store)
    # Even a dry run takes the lock, or it would list the parts of a run that is going on.
    with folder.locked(STORE_MARKER) as holds_lock:
        writer = Writer(folder, holds_lock, newest_snapshot(folder) or Snapshot())
        keep = keep or configuration.resolve(writer.previous.settings).store.keep
        if dry_run:
            return find_garbage(folder, keep)
        if not writer.previous.number:
            raise WebmillError(f"{store} has lost its manifests, so nothing is deleted")
        if not writer.checkpoints.recent_request():
            writer.checkpoints.discard()
        garbage = collect_garbage(writer, keep)
        writer.settle()
        return garbage


def _number_to_restore(asked: int | None, newest: Snapshot, folder: Folder) -> int:
    numbers = snapshot_numbers(folder)
    kept = f"the store keeps {', '.join(map(str, numbers))}"
    if asked is None:
        # A second rollback goes further back, not to what the first one undid.
        is_rollback = newest.action.startswith(ROLLBACK)
        shown = int(newest.action.removeprefix(ROLLBACK)) if is_rollback else newest.number
        if not (earlier := [number for number in numbers if number < shown]):
            raise WebmillError(f"there is no snapshot before {shown}: {kept}")
        return earlier[-1]
    if asked == newest.number:
        raise UsageError(f"snapshot {asked} is the newest already: {kept}")
    if asked not in numbers:
        raise UsageError(f"there is no snapshot {asked}: {kept}")
    return asked


def describe(folder: Folder, snapshot: Snapshot) -> Entry:
    started = datetime.strptime(snapshot.run[:-4], RUN_TIME).replace(tzinfo=UTC)
    reports = [record["report"] for record in snapshot.records.values()]
    alerts = tuple(alert for report in reports for alert in report["alerts"])
    entry = Entry(snapshot.number, snapshot.action, started, snapshot.rows(PAGES.name))
    try:
        kinds = read_parts(folder, CHANGES.only("change"), snapshot.tables[CHANGES.name])["change"]
    except WebmillError:  # a damaged store's history is what one chooses a rollback from
        return replace(entry, alerts=alerts)
    counts = Counter({row["values"]: row["counts"] for row in pc.value_counts(kinds).to_pylist()})
    added, changed, removed = (counts[kind] for kind in ("added", "changed", "removed"))
    return replace(entry, added=added, changed=changed, removed=removed, alerts=alerts)
