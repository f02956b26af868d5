"""Keep STORE/current/<table>/ showing the newest snapshot, for tools that glob a local folder."""

import os
import re
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from webmill.store.folder import at_once
from webmill.store.snapshot import Snapshot

VIEW_NAME = re.compile(r"\d{6,}-[0-9a-f]{4}")
LINK_NAME = re.compile(r"part-\d{5,}\.parquet|current")


def show(root: Path, snapshot: Snapshot) -> None:
    """Build a folder of links to the snapshot's parts, then swap one link to it."""
    current = root / "current"
    links = {
        f"{table}/part-{number:05d}.parquet": f"../../../{part.name}"
        for table, parts in snapshot.tables.items()
        for number, part in enumerate(parts)
    }
    if not (current.is_symlink() and _has_links(current, links)):
        view = root / "views" / f"{snapshot.number:06d}-{token_hex(2)}"
        view.mkdir(parents=True)
        for table in snapshot.tables:
            (view / table).mkdir()
        for name, target in links.items():
            (view / name).symlink_to(target)
        if current.is_dir() and not current.is_symlink():  # the store was copied without its links
            current.rename(view.with_name(f"{0:06d}-{token_hex(2)}"))
        (view / "current").symlink_to(view.relative_to(root))
        (view / "current").replace(current)
    for older in (root / "views").glob("*"):
        if VIEW_NAME.fullmatch(older.name) and older.name != current.readlink().name:
            at_once(_clear, [table for table in older.iterdir() if not table.is_symlink()])
            _clear(older)


def _has_links(view: Path, links: dict[str, str]) -> bool:
    try:
        return all(str((view / name).readlink()) == target for name, target in links.items())
    except OSError:
        return False


def _clear(view: Path) -> None:
    """A file that a user saved among the links stays."""
    for parent, folders, files in os.walk(view, topdown=False):
        for name in filter(LINK_NAME.fullmatch, folders + files):
            Path(parent, name).unlink()
        with suppress(OSError):
            Path(parent).rmdir()
