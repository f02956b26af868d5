"""The Parquet files of a table: a store's, or any at a path."""

import glob
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa

from webmill.errors import WebmillError, unknown
from webmill.store.folder import Folder
from webmill.store.parts import Part, reading
from webmill.store.s3 import is_s3
from webmill.store.snapshot import Snapshot

Files = Mapping[str, Callable[[], AbstractContextManager[pa.NativeFile]]]
"""How to open each file of a table, by its path."""


def files_of(folder: Folder, snapshot: Snapshot, table: str) -> Files:
    if table not in snapshot.tables:
        raise unknown("table", table, snapshot.tables)
    parts = snapshot.tables[table]
    return {folder.path(part.name): partial(_open_part, folder, part) for part in parts}


def files_at(path: str) -> Files:
    if is_s3(path):
        inside = list(map(Folder(path).path, Folder(path).sizes("")))
        paths = [name for name in inside if name.endswith(".parquet")] if inside else [path]
    elif Path(path).is_dir():
        paths = [str(file) for file in Path(path).rglob("[!._]*.parquet") if file.is_file()]
    else:
        paths = [path] if Path(path).exists() else glob.glob(path, recursive=True)  # noqa: PTH207
    if not paths:
        raise WebmillError(f"there is no Parquet file at {path}")
    return {name: partial(_open_path, name) for name in sorted(paths)}


@contextmanager
def _open_part(folder: Folder, part: Part) -> Iterator[pa.NativeFile]:
    with reading(folder, part):
        yield folder.open(part.name)


@contextmanager
def _open_path(path: str) -> Iterator[pa.NativeFile]:
    folder, name = os.path.split(path)
    try:
        yield Folder(folder).open(name)
    except (OSError, pa.ArrowException) as error:
        raise WebmillError(f"{path} cannot be read as Parquet: {error}") from None
