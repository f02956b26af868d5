"""Change a store: one writer at a time, and all of a run or none of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex

from webmill.errors import RunnerError, UsageError, WebmillError
from webmill.store import current
from webmill.store.checkpoints import Checkpoints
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
        """The snapshot that this run builds on."""
        self.checkpoints = Checkpoints(folder)
        self._newest = self.previous.number

    def commit(self, snapshot: Snapshot) -> Snapshot:
        """Publish a snapshot by creating the next manifest, once all its parts are durable."""
        snapshot = replace(snapshot, number=self._newest + 1, run=self.run)
        self.folder.sync(snapshot.part_names - self.previous.part_names)
        name, manifest = manifest_name(snapshot.number), snapshot.to_json().encode()
        if not (self.holds_lock() and self.folder.create_exclusively(name, manifest, durable=True)):
            raise WebmillError(
                f"another run took over {self.folder.location}, so this one committed nothing: "
                "run it again"
            )
        self._newest = snapshot.number
        self.checkpoints.discard()
        return snapshot

    def settle(self) -> None:
        """Remove what runs wrote and did not commit, and point `current` at the newest snapshot."""
        folder = self.folder
        runs = list(filter(RUN_NAME.fullmatch, folder.names("runs")))
        newest = newest_snapshot(folder) or Snapshot()
        if runs and self.holds_lock():
            spared = self.checkpoints.part_names()
            ours = re.compile(rf"(data/[^/]+/({'|'.join(runs)})-[^/]+\.parquet)|.*{DRAFT_SUFFIX}")
            files = [*folder.sizes("data"), *folder.sizes("snapshots")]
            folder.delete(*set(filter(ours.fullmatch, files)) - newest.part_names - spared)
            for run in runs:
                if any(run in name for name in spared):
                    folder.delete(
                        *set(folder.sizes(f"runs/{run}")) - spared - {f"runs/{run}/started"}
                    )
                else:
                    folder.delete_tree(f"runs/{run}")
        self.show_newest()

    def show_newest(self) -> None:
        if not self.folder.is_remote and (newest := newest_snapshot(self.folder)):
            current.show(Path(self.folder.location), newest)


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
        except WebmillError as error:
            if not isinstance(error, RunnerError | UsageError) and holds_lock():
                writer.checkpoints.discard()  # to resume would be to meet the same fault
            raise
        finally:
            writer.settle()
            if not (folder.names("snapshots") or folder.names("runs")) and holds_lock():
                _unmake(folder, with_root=is_new)


def _unmake(folder: Folder, with_root: bool) -> None:
    folder.prune(*(f"data/{table}" for table in folder.names("data")), "data", "runs", "snapshots")
    folder.delete(STORE_MARKER)
    if with_root:
        folder.prune("")
