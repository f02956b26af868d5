"""Change a store: one writer at a time, and all of a run or none of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex

from webmill.errors import WebmillError
from webmill.store import current
from webmill.store.folder import DRAFT_SUFFIX, Folder
from webmill.store.snapshot import Snapshot, manifest_name, newest_snapshot
from webmill.table import STORE_MARKER

RUN_NAME = re.compile(r"\d{8}T\d{6}[0-9a-f]{4}")


class Writer:
    """One run's hold on a store. Get it from `writing`."""

    def __init__(self, folder: Folder, holds_lock: Callable[[], bool]) -> None:
        self.folder = folder
        self.holds_lock = holds_lock
        """Ask this between choosing files and deleting them: a stalled run can lose a lease."""
        self.run = f"{datetime.now(UTC):%Y%m%dT%H%M%S}{token_hex(2)}"
        self.previous = newest_snapshot(folder) or Snapshot()

    def commit(self, snapshot: Snapshot) -> Snapshot:
        """Publish a snapshot by creating the next manifest, once all its parts are durable."""
        snapshot = replace(snapshot, number=self.previous.number + 1, run=self.run)
        self.folder.sync(_part_names(snapshot) - _part_names(self.previous))
        name, manifest = manifest_name(snapshot.number), snapshot.to_json().encode()
        if not (self.holds_lock() and self.folder.create_exclusively(name, manifest, durable=True)):
            raise WebmillError(
                f"another run took over {self.folder.location}, so this one committed nothing: "
                "run it again"
            )
        return snapshot

    def settle(self) -> None:
        """Remove what runs wrote and did not commit, and point `current` at the newest snapshot."""
        folder = self.folder
        runs = list(filter(RUN_NAME.fullmatch, folder.names("runs")))
        newest = newest_snapshot(folder) or Snapshot()
        if runs and self.holds_lock():
            part = re.compile(rf"data/[^/]+/({'|'.join(runs)})-[^/]+\.parquet")
            folder.delete(*set(filter(part.fullmatch, folder.sizes("data"))) - _part_names(newest))
            drafts = (name for name in folder.sizes("snapshots") if name.endswith(DRAFT_SUFFIX))
            folder.delete(*drafts)
            for run in runs:
                folder.delete_tree(f"runs/{run}")
        if newest.number and not folder.is_remote:
            current.show(Path(folder.location), newest)


@contextmanager
def writing(folder: Folder) -> Iterator[Writer]:
    """Lock a store for one run, making it if need be. Without a commit it is left as it was."""
    root = None if folder.is_remote else Path(folder.location)
    is_new = bool(root and not root.exists())
    names = folder.names("")
    if (names and STORE_MARKER not in names) or (root and root.is_file()):
        raise WebmillError(f"{folder.location} is not a webmill store: name a new or empty folder")
    with folder.locked(STORE_MARKER) as holds_lock:
        writer = Writer(folder, holds_lock)
        try:
            writer.settle()
            # Before any part, so that a later run knows whose parts to clear away.
            folder.create(f"runs/{writer.run}/started").close()
            yield writer
        finally:
            writer.settle()
            if not folder.names("snapshots") and holds_lock():
                _unmake(folder, with_root=is_new)


def _part_names(snapshot: Snapshot) -> set[str]:
    return {part.name for parts in snapshot.tables.values() for part in parts}


def _unmake(folder: Folder, with_root: bool) -> None:
    folder.prune(*(f"data/{table}" for table in folder.names("data")), "data", "runs", "snapshots")
    folder.delete(STORE_MARKER)
    if with_root:
        folder.prune("")
