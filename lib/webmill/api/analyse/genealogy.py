"""Run the genealogy job on two snapshots."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from webmill.api.job import job
from webmill.api.reader import View
from webmill.copies.tables import COPIES, GENEALOGY, PARENTS
from webmill.errors import UsageError
from webmill.graph.tables import RANKS
from webmill.index.tables import PAGES
from webmill.settings import PathLike
from webmill.store.folder import Folder
from webmill.store.kept import open_newest
from webmill.store.snapshot import Snapshot, read_snapshot, snapshot_numbers

SETTINGS_USED = ("copies.", "graph.", "engine.")


class Genealogy(NamedTuple):
    pages: pa.Table
    """A row for each page of the new snapshot: id, kind and parents."""
    parents: pa.Table
    """A row for each new page and an old one that it took text from."""


def genealogy(view: View, old: int | PathLike | None, new: int | None) -> Genealogy:
    folder = view.folder
    later = view.snapshot if new is None else _kept(folder, new)
    if old is None:
        old = max((n for n in snapshot_numbers(folder) if n < later.number), default=None)
    if old is None:
        raise UsageError(f"snapshot {later.number} is the oldest: name another store to compare")
    earlier = (folder, _kept(folder, old)) if isinstance(old, int) else open_newest(old)
    inputs = {
        f"earlier_{table.name}": _files(*earlier, table.name) for table in (PAGES, RANKS, COPIES)
    }
    inputs[PAGES.name] = _files(folder, later, PAGES.name)
    settings = {
        key: value for key, value in later.settings.items() if key.startswith(SETTINGS_USED)
    }
    with TemporaryDirectory() as out:
        job("genealogy", inputs, out, settings=settings)
        tables = (pq.read_table(Path(out, table.name)) for table in (GENEALOGY, PARENTS))
        return Genealogy(*(table.sort_by("id") for table in tables))


def _kept(folder: Folder, number: int) -> Snapshot:
    if number not in (kept := snapshot_numbers(folder)):
        raise UsageError(f"there is no snapshot {number}: choose from {', '.join(map(str, kept))}")
    return read_snapshot(folder, number)


def _files(folder: Folder, snapshot: Snapshot, table: str) -> list[str]:
    return [folder.path(part.name) for part in snapshot.tables.get(table, ()) if part.rows]
