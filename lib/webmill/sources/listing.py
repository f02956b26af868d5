"""List the files of a source: a file, a folder or a glob, on disk or on S3."""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from webmill import urls
from webmill.errors import WebmillError
from webmill.sources.files import ContentError, File, Skip, on_s3, printable, reading
from webmill.sources.patterns import matcher
from webmill.sources.s3_listing import files_on_s3, is_s3_folder, root_and_pattern
from webmill.sources.web_file import web_status
from webmill.store import s3
from webmill.table import STORE_MARKER

Matches = Callable[[str], bool]


def list_files(location: str, skip: Skip, exclude: Sequence[str] = ()) -> list[File]:
    """In the order of their names."""
    if file := find_file(location):
        return [file]
    kept, is_excluded = [], matcher(exclude)
    is_on_s3 = s3.is_s3(location)
    with reading(location):
        for file in (
            files_on_s3(location, skip) if is_on_s3 else _on_disk(location, skip, is_excluded)
        ):
            if is_excluded(file.name):
                skip(printable(file.path), "matches read.exclude", "")
            else:
                kept.append(file)
    return sorted(kept, key=attrgetter("name"))


def find_file(path: str) -> File | None:
    """The one file at a path or URL, if there is one."""
    name = printable(path.rpartition("/")[2])
    if urls.is_web(path):
        return File(path, name.partition("?")[0], *web_status(path))
    with reading(path):
        if s3.is_s3(path):
            filesystem, key = on_s3(path)
            found = filesystem.get_file_info(key)
            return File(path, name, found.size, found.mtime_ns) if found.is_file else None
        return _local_file(path, name) if Path(path).is_file() else None


def has_folder(location: str, name: str) -> bool:
    """Whether the names of a source's files can begin with this folder."""
    if urls.is_web(location) or find_file(location):
        return False
    if s3.is_s3(location):
        return is_s3_folder(f"s3://{root_and_pattern(location)[0]}/{name}")
    return Path(location if Path(location).is_dir() else _root_of(location), name).is_dir()


def expand(pattern: str) -> tuple[Path, list[Path]]:
    """The deepest folder that a local glob names, which is no pattern itself, and the matches."""
    root = _root_of(pattern)
    rest = str(Path(pattern).relative_to(root))
    found = glob.glob(rest, root_dir=root, recursive=True)  # noqa: PTH207 (it omits hidden files)
    return root, [root / match for match in found]


def _root_of(pattern: str) -> Path:
    return next(parent for parent in Path(pattern).parents if parent.is_dir())


def _on_disk(location: str, skip: Skip, is_excluded: Matches) -> Iterator[File]:
    root = Path(location)
    if root.is_dir():
        yield from _walk(root, root, skip, is_excluded)
        return
    root, found = expand(location)
    if not found:
        raise WebmillError(f"there is no file or folder {printable(location)}")
    for path in found:
        if _is_in_store(path, root):
            continue
        if path.is_file():
            yield _local_file(str(path), printable(str(path.relative_to(root))))
        elif path.is_dir() and "**" not in location:
            yield from _walk(path, root, skip, is_excluded)


def _walk(folder: Path, root: Path, skip: Skip, is_excluded: Matches) -> Iterator[File]:
    real_folder, waiting = folder.resolve(), [str(folder)]
    start = len(str(root).rstrip("/")) + 1
    while waiting:
        try:
            with reading(current := waiting.pop()), os.scandir(current) as scan:
                entries = sorted(scan, key=attrgetter("name"))
        except ContentError as error:
            if current == str(folder):
                raise
            skip(printable(current), "unreadable folder", str(error))
            continue
        if STORE_MARKER in map(attrgetter("name"), entries):
            continue
        for entry in entries:
            name = printable(entry.path[start:])
            if fault := _why_left_out(entry, real_folder):
                skip(printable(entry.path), fault, "")
            elif not entry.is_dir():
                with suppress(FileNotFoundError):  # it was deleted just now
                    yield _local_file(entry.path, name, is_named=False)
            elif is_excluded(name):
                skip(printable(entry.path), "matches read.exclude", "")
            else:
                waiting.append(entry.path)


def _why_left_out(entry: os.DirEntry[str], folder: Path) -> str | None:
    if entry.name[0] == ".":
        return "hidden"
    if not entry.is_symlink():
        return None if entry.is_file() or entry.is_dir() else "not a file"
    if not Path(os.path.realpath(entry.path)).is_relative_to(folder):
        return "links to outside its folder"
    return None if os.path.isfile(entry.path) else "not a file"  # noqa: PTH113 (false for a loop)


def _is_in_store(path: Path, root: Path) -> bool:
    return any((root / inner / STORE_MARKER).exists() for inner in path.relative_to(root).parents)


def _local_file(path: str, name: str, is_named: bool = True) -> File:
    status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    # A copy can keep the time of writing, but not that of the last change.
    return File(path, name, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns), is_named)
