"""Change a store: one writer at a time, and all of a run or none of it."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex

from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot, manifest_name, newest_snapshot
from webmill.table import STORE_MARKER


class Writer:
    """One run's hold on a store. Get it from `writing`."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.root = Path(folder.location)
        self.run = f"{datetime.now(UTC):%Y%m%dT%H%M%S}{token_hex(2)}"
        self.previous = newest_snapshot(folder) or Snapshot()

    def commit(self, snapshot: Snapshot) -> Snapshot:
        """Publish a snapshot by creating the next manifest, once all its parts are on disk."""
        snapshot = replace(snapshot, number=self.previous.number + 1, run=self.run)
        draft = self.root / "runs" / self.run / "manifest.json"
        draft.write_text(snapshot.to_json())
        files = [self.root / part.name for parts in snapshot.tables.values() for part in parts]
        for path in (*files, *{file.parent for file in files}, draft):
            _sync(path)
        manifest = self.root / manifest_name(snapshot.number)
        manifest.parent.mkdir(exist_ok=True)
        os.link(draft, manifest)
        _sync(manifest.parent)
        return snapshot

    def settle(self) -> None:
        """Remove what runs wrote and did not commit, and point `current` at the newest snapshot."""
        newest = newest_snapshot(self.folder) or Snapshot()
        committed = {self.root / part.name for parts in newest.tables.values() for part in parts}
        for run in self.folder.names("runs"):
            for path in set(self.root.glob(f"data/*/{run}-*.parquet")) - committed:
                path.unlink()
            shutil.rmtree(self.root / "runs" / run)
        if newest.number:
            self._show(newest)

    def _show(self, snapshot: Snapshot) -> None:
        current, view = self.root / "current", Path("views", f"{snapshot.number:06d}")
        if current.is_symlink() and current.readlink() == view and current.exists():
            return
        shutil.rmtree(self.root / view, ignore_errors=True)
        for table, parts in snapshot.tables.items():
            (self.root / view / table).mkdir(parents=True)
            for number, part in enumerate(parts):
                link = self.root / view / table / f"part-{number:05d}.parquet"
                link.symlink_to(Path("../../..", part.name))
        if current.is_dir() and not current.is_symlink():  # the store was copied without its links
            shutil.rmtree(current)
        pointer = self.root / view / "current"
        pointer.symlink_to(view)
        pointer.replace(current)
        for older in set((self.root / "views").iterdir()) - {self.root / view}:
            shutil.rmtree(older)


@contextmanager
def writing(folder: Folder) -> Iterator[Writer]:
    """Lock a store for one run, making it if need be. Without a commit it is left as it was."""
    root = Path(folder.location)
    existed = root.exists()
    if existed and not (root / STORE_MARKER).exists() and (root.is_file() or any(root.iterdir())):
        raise WebmillError(f"{root} is not a webmill store: name a new or empty folder")
    root.mkdir(parents=True, exist_ok=True)
    with (root / STORE_MARKER).open("a") as marker:
        try:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise WebmillError(f"another run is writing to {root}: wait for it to end") from None
        writer = Writer(folder)
        writer.settle()
        (root / "runs" / writer.run).mkdir(parents=True)
        try:
            yield writer
        finally:
            writer.settle()
            if not folder.names("snapshots"):
                _unmake(root, keep_root=existed)


def _unmake(root: Path, keep_root: bool) -> None:
    (root / STORE_MARKER).unlink()
    folders = [*root.glob("data/*"), root / "data", root / "runs", root / "snapshots"]
    for folder in folders if keep_root else [*folders, root]:
        with suppress(OSError):  # absent, or holding a file that is not ours
            folder.rmdir()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
