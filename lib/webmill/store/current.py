"""Keep STORE/current/<table>/ showing the newest snapshot, for tools that glob a local folder."""

import shutil
from pathlib import Path

from webmill.store.snapshot import Snapshot


def show(root: Path, snapshot: Snapshot) -> None:
    """Build a folder of links to the snapshot's parts, then swap one link to it."""
    current, view = root / "current", Path("views", f"{snapshot.number:06d}")
    if not (current.is_symlink() and current.readlink() == view and current.exists()):
        shutil.rmtree(root / view, ignore_errors=True)
        (root / view).mkdir(parents=True)
        for table, parts in snapshot.tables.items():
            (root / view / table).mkdir()
            for number, part in enumerate(parts):
                link = root / view / table / f"part-{number:05d}.parquet"
                link.symlink_to(Path("../../..", part.name))
        if current.is_dir() and not current.is_symlink():  # the store was copied without its links
            shutil.rmtree(current)
        pointer = root / view / "current"
        pointer.symlink_to(view)
        pointer.replace(current)
    for older in set((root / "views").glob("[0-9]*/")) - {root / view}:
        shutil.rmtree(older)
