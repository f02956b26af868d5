"""List the files of a source: a file, a folder or a glob."""

import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from webmill.errors import WebmillError
from webmill.sources.files import reading
from webmill.sources.formats import RECORD_FORMATS, format_of
from webmill.table import STORE_MARKER

Skip = Callable[[str, str, str], None]
"""Told of each thing that is left out: what, why, and any detail."""


def list_files(location: str, skip: Skip) -> list[tuple[str, str]]:
    """Each file's path and its name inside the source, in the order of the names."""
    path = Path(location)
    if path.is_dir():
        root, files = path, list(_walk(location, skip))
    elif path.exists():
        root, files = path.parent, [location]
    else:
        root = next(parent for parent in path.parents if parent.is_dir())
        matches = glob.glob(location, recursive=True)  # noqa: PTH207 (the pattern is absolute)
        files = [match for match in matches if Path(match).is_file()]
        if not files:
            raise WebmillError(f"there is no file or folder {location}")
    start = len(str(root).rstrip("/")) + 1
    return sorted(((file, printable(file[start:])) for file in files), key=lambda file: file[1])


def list_pieces(location: str, skip: Skip) -> Iterator[dict[str, Any]]:
    files = [(path, name, format_of(name)) for path, name in list_files(location, skip)]
    # The CSV files among a site's pages are its downloads, not more pages.
    is_site = Path(location).is_dir() and any(kind == "html" for _, _, kind in files)
    for path, name, kind in files:
        piece = {"path": os.fsencode(path), "name": name, "format": kind}
        if kind is None or (is_site and kind in RECORD_FORMATS.values()):
            skip(printable(path), "not HTML or text", "")
        elif kind == "parquet":
            with reading(path):
                metadata = pq.read_metadata(path)
            for group in range(metadata.num_row_groups):
                yield piece | {
                    "row_group": group,
                    "size": metadata.row_group(group).total_byte_size,
                }
        else:
            yield piece | {"size": Path(path).stat().st_size}


def printable(path: str) -> str:
    """A path as text, with any bytes that are not UTF-8 written as escapes."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _walk(folder: str, skip: Skip) -> Iterator[str]:
    root, waiting = Path(folder).resolve(), [folder]
    while waiting:
        with reading(current := waiting.pop()), os.scandir(current) as scan:
            entries = list(scan)
        for entry in entries:
            if entry.name.startswith("."):
                skip(printable(entry.path), "hidden", "")
            elif entry.is_symlink() and not Path(entry.path).resolve().is_relative_to(root):
                skip(printable(entry.path), "links to outside its folder", "")
            elif entry.is_file():
                yield entry.path
            elif not entry.is_dir(follow_symlinks=False):
                skip(printable(entry.path), "not a file", "")
            elif not Path(entry.path, STORE_MARKER).exists():
                waiting.append(entry.path)
