"""List the files of a source: a file, a folder or a glob, on disk or on S3."""

import fnmatch
import glob
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pyarrow import fs

from webmill import urls
from webmill.errors import WebmillError
from webmill.sources.files import ContentError, Skip, on_s3, printable, reading
from webmill.sources.web_file import web_status
from webmill.store import s3
from webmill.table import STORE_MARKER

WILDCARD = re.compile(r"[*?\[]")


class File(NamedTuple):
    path: str
    name: str
    """Its path inside the source."""
    size: int
    modified: int | None
    is_named: bool = True
    """Given by name or by pattern, and not found in a folder."""


def list_files(location: str, skip: Skip, exclude: Sequence[str] = ()) -> list[File]:
    """In the order of their names."""
    if file := find_file(location):
        return [file]
    with reading(location):
        files = _on_s3(location, skip) if s3.is_s3(location) else _on_disk(location, skip, exclude)
        kept = []
        for file in files:
            if matches(file.name, exclude):
                skip(printable(file.path), "matches read.exclude", "")
            else:
                kept.append(file)
    return sorted(kept, key=lambda file: file.name)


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
        return _is_s3_folder(f"s3://{_split_on_s3(location)[0]}/{name}")
    return Path(location if Path(location).is_dir() else _root_of(location), name).is_dir()


def matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern with a slash starts from the top of the source; any other, from any depth."""
    steps, (anywhere, from_top) = name.split("/"), _compiled(*patterns)
    return any(map(anywhere.match, steps)) or any(_fits(steps, each) for each in from_top)


@cache
def _compiled(*patterns: str) -> tuple[re.Pattern[str], list[list[str]]]:
    anywhere = "|".join(fnmatch.translate(each) for each in patterns if "/" not in each)
    from_top = [[*each.strip("/").split("/"), "**"] for each in patterns if "/" in each]
    return re.compile(anywhere or "(?!)"), from_top


def expand(pattern: str) -> tuple[Path, list[Path]]:
    """The deepest folder that a local glob names, which is no pattern itself, and the matches."""
    root = _root_of(pattern)
    rest = str(Path(pattern).relative_to(root))
    found = glob.glob(rest, root_dir=root, recursive=True)  # noqa: PTH207 (it omits hidden files)
    return root, [root / match for match in found]


def _root_of(pattern: str) -> Path:
    return next(parent for parent in Path(pattern).parents if parent.is_dir())


def _on_disk(location: str, skip: Skip, exclude: Sequence[str]) -> Iterator[File]:
    root = Path(location)
    if root.is_dir():
        yield from _walk(root, root, skip, exclude)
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
            yield from _walk(path, root, skip, exclude)


def _walk(folder: Path, root: Path, skip: Skip, exclude: Sequence[str]) -> Iterator[File]:
    real_folder, waiting = folder.resolve(), [str(folder)]
    start = len(str(root).rstrip("/")) + 1
    while waiting:
        try:
            with reading(current := waiting.pop()), os.scandir(current) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except ContentError as error:
            if current == str(folder):
                raise
            skip(printable(current), "unreadable folder", str(error))
            continue
        if any(entry.name == STORE_MARKER for entry in entries):
            continue
        for entry in entries:
            path, name = printable(entry.path), printable(entry.path[start:])
            if entry.name.startswith("."):
                skip(path, "hidden", "")
            elif entry.is_dir(follow_symlinks=False):
                if matches(name, exclude):
                    skip(path, "matches read.exclude", "")
                else:
                    waiting.append(entry.path)
            elif entry.is_symlink() and not _leads_into(entry.path, real_folder):
                skip(path, "links to outside its folder", "")
            # os.path.isfile is false for a loop of links too.
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry.path):  # noqa: PTH113
                yield _local_file(entry.path, name, is_named=False)
            else:
                skip(path, "not a file", "")


def _leads_into(link: str, folder: Path) -> bool:
    return Path(os.path.realpath(link)).is_relative_to(folder)


def _is_in_store(path: Path, root: Path) -> bool:
    return any((root / inner / STORE_MARKER).exists() for inner in path.relative_to(root).parents)


def _local_file(path: str, name: str, is_named: bool = True) -> File:
    status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    # A copy can keep the time of writing, but not that of the last change.
    return File(path, name, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns), is_named)


def _on_s3(location: str, skip: Skip) -> Iterator[File]:
    root, pattern = _split_on_s3(location)
    selector = fs.FileSelector(root, recursive=True, allow_not_found=True)
    objects = on_s3(location)[0].get_file_info(selector)
    stores = tuple(
        f.path.removesuffix(STORE_MARKER) for f in objects if f.base_name == STORE_MARKER
    )
    names = {f.path[len(root) + 1 :]: f for f in objects if f.is_file}
    names = {name: f for name, f in names.items() if not pattern or matches(name, [f"/{pattern}"])}
    if not names:
        raise WebmillError(f"there is no file or folder {location}")
    for name, found in names.items():
        if found.path.startswith(stores):
            continue
        if "/." in f"/{name}":
            skip(f"s3://{found.path}", "hidden", "")
        else:
            is_named = _fits(name.split("/"), pattern.split("/"))
            yield File(f"s3://{found.path}", name, found.size, found.mtime_ns, is_named)


def _split_on_s3(location: str) -> tuple[str, str]:
    """The folder that a location names, and the pattern below it if it is a glob."""
    path = on_s3(location)[1]
    if not (wildcard := WILDCARD.search(path)):
        return path, ""
    cut = path.rindex("/", 0, wildcard.start())
    return (path, "") if _is_s3_folder(location) else (path[:cut], path[cut + 1 :])


def _is_s3_folder(path: str) -> bool:
    filesystem, key = on_s3(path)
    with reading(path):
        return bool(filesystem.get_file_info(key).type == fs.FileType.Directory)


def _fits(parts: list[str], patterns: list[str]) -> bool:
    """Match a path step by step. ** stands for any number of steps."""
    if not patterns:
        return not parts
    if patterns[0] == "**":
        return any(_fits(parts[start:], patterns[1:]) for start in range(len(parts) + 1))
    return (
        bool(parts)
        and fnmatch.fnmatchcase(parts[0], patterns[0])
        and _fits(parts[1:], patterns[1:])
    )
