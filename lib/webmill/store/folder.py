"""The place where a store's files are: a local folder or an S3 prefix."""

import fcntl
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from secrets import token_hex

import pyarrow as pa

from webmill.errors import UsageError, WebmillError
from webmill.section import located
from webmill.store.s3 import is_s3

Location = str | os.PathLike[str]
FILES_AT_ONCE = 16
DRAFT_NAME = re.compile(r"(.*/)?\.[0-9a-f]{8}\.draft")


class Folder:
    """Reads and writes files by their names below one root. The name "" is the root itself.

    These methods work on the local disk. Folder("s3://...") is an `S3Folder`, which overrides them.
    """

    is_remote = False

    def __new__(cls, location: Location) -> "Folder":
        if not is_s3(location):
            return super().__new__(cls)
        from webmill.store.s3_folder import S3Folder

        return super().__new__(S3Folder)

    def __init__(self, location: Location) -> None:
        if re.match(r"[A-Za-z][\w+.-]*://", os.fspath(location)):
            raise UsageError(f"{location} is neither a folder nor s3://BUCKET/PREFIX")
        self.location = str(Path(located(os.fspath(location))).resolve())

    def __getnewargs__(self) -> tuple[str]:
        return (self.location,)

    def path(self, name: str) -> str:
        """A file's full path or URI."""
        return f"{self.location}/{name}" if name else self.location

    def open(self, name: str) -> pa.NativeFile:
        return pa.memory_map(self.path(name))

    def create(self, name: str) -> pa.NativeFile:
        return pa.OSFile(str(self._room_for(name)), "wb")

    def create_exclusively(self, name: str, content: bytes, *, durable: bool = False) -> bool:
        """Write a whole file unless one of that name exists. Return whether it was written."""
        with self._draft(name, content, durable) as draft:
            try:
                os.link(draft, self.path(name))
            except FileExistsError:
                return False
        if durable:
            self.sync([name])
        return True

    def replace(self, name: str, content: bytes) -> None:
        """Write a whole file durably. Readers see the earlier one or this one."""
        if self.is_remote:  # an object appears whole, when it is closed
            with self.create(name) as file:
                file.write(content)
            return
        with self._draft(name, content, durable=True) as draft:
            draft.replace(self.path(name))
        self.sync([name])

    def sync(self, names: Iterable[str]) -> None:
        """Make these files, and the folders that lead to them, survive a loss of power."""
        paths = {above for file in map(Path, names) for above in (file, *file.parents)}
        at_once(_sync, [self.location / path for path in paths])

    def move(self, name: str, new_name: str) -> None:
        shutil.move(self.path(name), self._room_for(new_name))

    def names(self, folder: str) -> list[str]:
        """What lies directly in a folder, in order. A missing folder is empty."""
        try:
            return sorted(path.name for path in Path(self.path(folder)).iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return []

    def sizes(self, folder: str) -> dict[str, int]:
        """The bytes of each file anywhere below a folder, by its name from the root, in order."""
        found = {}
        for parent, _, files in os.walk(self.path(folder)):
            for path in (Path(parent, file) for file in files):
                with suppress(FileNotFoundError):  # deleted since it was listed
                    found[str(path.relative_to(self.location))] = path.lstat().st_size
        return dict(sorted(found.items()))

    def delete(self, *names: str) -> None:
        """Delete files. One that is already gone is no error."""
        at_once(partial(Path.unlink, missing_ok=True), [Path(self.path(name)) for name in names])

    def delete_tree(self, folder: str) -> None:
        """Delete a folder and all that is in it, without following links."""
        with suppress(FileNotFoundError):
            if not Path(self.path(folder)).is_symlink():
                self.delete(*self.sizes(folder))
            shutil.rmtree(self.path(folder))

    def prune(self, *folders: str) -> None:
        """Delete, in this order, those of the folders that are empty."""
        for folder in folders:
            with suppress(OSError):
                Path(self.path(folder)).rmdir()

    @contextmanager
    def locked(self, name: str) -> Iterator[Callable[[], bool]]:
        """Hold a file, made if need be, against all other runs, or refuse if one holds it.

        The lock ends with its process. Yields a check of whether it is still held, which only a
        lease can fail.
        """
        path = self._room_for(name)
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # A failed first run deletes the file, perhaps after we opened it.
                ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
            except (BlockingIOError, FileNotFoundError):
                ours = False
            if not ours:
                raise self._taken()
            yield lambda: True

    @contextmanager
    def _draft(self, name: str, content: bytes, durable: bool) -> Iterator[Path]:
        draft = self._room_for(name).with_name(f".{token_hex(4)}.draft")
        try:
            draft.write_bytes(content)
            if durable:
                _sync(draft)
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    def _taken(self) -> WebmillError:
        return WebmillError(f"another run is writing to {self.location}: wait for it to end")

    def _room_for(self, name: str) -> Path:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def at_once(change: Callable[[Path], None], paths: Sequence[Path]) -> None:
    """To sync or delete a file may wait some milliseconds for the disk. Let them wait together."""
    if len(paths) == 1:
        change(paths[0])
        return
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        list(pool.map(change, paths))


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
