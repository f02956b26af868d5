"""Change a store: one writer at a time, and all of a run or none of it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex

from webmill.errors import RunnerError, UsageError, WebmillError
from webmill.section import MB
from webmill.store import current
from webmill.store.checkpoints import Checkpoints
from webmill.store.folder import DRAFT_NAME, Folder
from webmill.store.kept import PENDING, is_store, kept_snapshots, read_roll, unneeded
from webmill.store.parts import RUN_NAME, Part, run_of
from webmill.store.room import lack_of_room
from webmill.store.snapshot import Snapshot, manifest_name, newest_snapshot, snapshot_numbers
from webmill.table import STORE_MARKER

RUN_TIME = "%Y%m%dT%H%M%S"
LITTER = {"lost+found", ".DS_Store"}
"""What systems put into a folder that its owner thinks of as empty."""


class Writer:
    """One run's hold on a store. Get it from `writing` or `holding`."""

    def __init__(self, folder: Folder, holds_lock: Callable[[], bool], newest: Snapshot) -> None:
        self.folder = folder
        self.holds_lock = holds_lock
        """Ask this between choosing files and deleting them: a stalled run can lose a lease."""
        self.run = f"{datetime.now(UTC):{RUN_TIME}}{token_hex(2)}"
        self.previous = newest
        """The snapshot that this run builds on."""
        self.checkpoints = Checkpoints(folder)
        self._newest, self._durable = newest, newest.part_names
        self._chores = ThreadPoolExecutor(1)
        self._syncs: list[Future[None]] = []
        self._last_number = max([0, *snapshot_numbers(folder), *read_roll(folder)])

    def start(self) -> None:
        """Call this before writing a part, so that a later run knows whose parts to clear away."""
        self.folder.create(f"runs/{self.run}/started").close()

    def discard(self, names: Collection[str]) -> None:
        """Delete scratch files in the background. What that misses, `settle` deletes."""
        if names:
            self._chores.submit(self.folder.delete, *names)

    def sync_early(self, parts: Iterable[Part]) -> None:
        """Start to make the large parts durable, so that the commit need not wait for them."""
        if names := [part.name for part in parts if not part.is_scratch and part.size > MB]:
            self._syncs.append(self._chores.submit(self.folder.sync, names))

    def commit(self, snapshot: Snapshot) -> Snapshot:
        """Publish a snapshot by creating the next manifest, once all its parts are durable."""
        snapshot = replace(snapshot, number=self._last_number + 1, run=self.run)
        if self.folder.is_remote:
            self.folder.replace(f"{PENDING}/{self.run}", snapshot.to_json().encode())
        if not self.folder.create_exclusively(*self._manifest_of(snapshot), durable=True):
            raise self._overtaken()
        self._newest, self._last_number = snapshot, snapshot.number
        self.checkpoints.discard()
        # Their number is now taken, so those of stalled runs can no longer be committed.
        if (pending := self.folder.sizes(PENDING)) and self.holds_lock():
            self.folder.delete(*pending)
        return snapshot

    def rewrite(self, snapshot: Snapshot) -> None:
        """Replace the manifest of an older snapshot, which keeps its number."""
        self.folder.replace(*self._manifest_of(snapshot))

    def settle(self) -> None:
        """Remove what runs wrote and did not commit, and point `current` at the newest snapshot."""
        folder = self.folder
        self._chores.submit(lambda: None).result()  # it comes after all earlier chores
        if runs := list(filter(RUN_NAME.fullmatch, folder.names("runs"))):
            files = [*folder.sizes("data"), *folder.sizes("snapshots")]
            spared = self.checkpoints.part_names()
            parts = {name for name in files if run_of(name) in runs}
            abandoned = unneeded(folder, parts - spared, snapshot_numbers(folder))
            if self.holds_lock():
                folder.delete(*abandoned, *filter(DRAFT_NAME.fullmatch, files))
                for run in runs:
                    self._clear_run(run, spared)
        self.show_newest()

    def show_newest(self) -> None:
        if self._newest.number and not self.folder.is_remote:
            current.show(Path(self.folder.location), self._newest)

    def _clear_run(self, run: str, spared: set[str]) -> None:
        if any(run in name for name in spared):
            files = set(self.folder.sizes(f"runs/{run}"))
            self.folder.delete(*files - spared - {f"runs/{run}/started"})
        else:
            self.folder.delete_tree(f"runs/{run}")

    def _manifest_of(self, snapshot: Snapshot) -> tuple[str, bytes]:
        for sync in self._syncs:  # the system tells of a failed write only once
            sync.result()
        self.folder.sync(snapshot.part_names - self._durable)
        self._durable |= snapshot.part_names
        if not self.holds_lock():
            raise self._overtaken()
        return manifest_name(snapshot.number), snapshot.to_json().encode()

    def _overtaken(self) -> WebmillError:
        return WebmillError(
            f"another run took over {self.folder.location}, so this one committed nothing: "
            "run it again"
        )


@contextmanager
def holding(folder: Folder, *, past_damage: bool = False) -> Iterator[Writer]:
    """Lock a store, and clear away what broken-off runs left, before and after.

    With `past_damage`, the writer follows the newest snapshot whose manifest can be read.
    """
    with folder.locked(STORE_MARKER) as holds_lock:
        readable = kept_snapshots(folder).values() if past_damage else [newest_snapshot(folder)]
        writer = Writer(folder, holds_lock, next(filter(None, readable), Snapshot()))
        writer.settle()
        try:
            yield writer
        except BaseException as error:
            with suppress(OSError, WebmillError):  # the next run settles; the first error matters
                _leave(writer)
            if explained := lack_of_room(error):
                raise explained from error
            raise
        _leave(writer)


@contextmanager
def writing(folder: Folder) -> Iterator[Writer]:
    """Lock a store for one run, making it if need be. Without a commit it is left as it was."""
    root = None if folder.is_remote else Path(folder.location)
    is_new = bool(root and not root.exists())
    if (root and root.is_file()) or holds_other_things(folder):
        raise WebmillError(f"{folder.location} is not a webmill store: name a new or empty folder")
    try:
        with holding(folder) as writer:
            writer.start()
            try:
                yield writer
            except WebmillError as error:
                if not isinstance(error, RunnerError | UsageError) and writer.holds_lock():
                    writer.checkpoints.discard()  # to resume would be to meet the same fault
                raise
    finally:
        if is_new:
            folder.prune("")


def holds_other_things(folder: Folder) -> bool:
    return bool(set(folder.names("")) - LITTER) and not is_store(folder)


def _leave(writer: Writer) -> None:
    """A store that never came to hold anything is unmade."""
    folder = writer.folder
    writer.settle()
    if not (folder.names("snapshots") or folder.names("runs") or folder.sizes("data")):
        tables = (f"data/{table}" for table in folder.names("data"))
        if writer.holds_lock():
            folder.prune(*tables, "data", "runs", "snapshots")
            folder.delete(STORE_MARKER)
