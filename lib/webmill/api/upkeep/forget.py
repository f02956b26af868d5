"""Purge pages from a store, and keep them out."""

from collections.abc import Iterable
from dataclasses import dataclass

from webmill.api.units import counted
from webmill.engine.report import Watcher
from webmill.errors import UsageError, WebmillError
from webmill.pipeline.purge import Purge, matching_pages, patterns_of
from webmill.pipeline.upkeep import upkeep_of
from webmill.settings import PathLike
from webmill.store.folder import Folder
from webmill.store.kept import existing_store
from webmill.store.snapshot import Snapshot, newest_snapshot, read_snapshot, snapshot_numbers


@dataclass(frozen=True)
class Forgotten:
    pages: list[str]
    """The ids and URLs that matched, in any kept snapshot."""
    snapshots: list[int]
    """Those that were written without them."""


def forget(
    patterns: str | Iterable[str],
    store: PathLike = "store",
    *,
    dry_run: bool = False,
    accept_changes: bool = False,
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> Forgotten:
    """Purge the pages whose id or URL equals a pattern, in which * stands for any text.

    They leave every kept snapshot and the disk, and no later run or rollback brings them back.
    Nothing is fetched. If this is broken off, the same call finishes it. It stops at a snapshot
    that would lose other pages too, unless `accept_changes` is set.
    """
    if not (given := [patterns] if isinstance(patterns, str) else list(patterns)):
        raise UsageError("name the pages to forget: an id or a URL, in which * stands for any text")
    if dry_run:
        folder = existing_store(store)
        return Forgotten(_matches(folder, _newest_first(folder), given), [])
    with upkeep_of(store, runner, workers, watcher) as upkeep:
        snapshots = _newest_first(upkeep.folder)
        pages = _matches(upkeep.folder, snapshots, given)
        kept_out = list(dict.fromkeys(patterns_of(upkeep.newest) + given))
        purge = Purge(upkeep, kept_out, snapshots)

        def purged(snapshot: Snapshot) -> Snapshot:
            built = purge.of(snapshot)
            if not accept_changes and (others := purge.others_lost(snapshot, built)):
                raise WebmillError(
                    f"snapshot {snapshot.number} is not purged, since it would also lose "
                    f"{counted(len(others), 'page')} that no pattern matches, such as {others[0]}. "
                    "To go ahead: --accept-changes"
                )
            return built

        # The newest first, so that search drops the pages soonest, and the patterns are on record.
        clean = purged(upkeep.newest)
        written = [upkeep.commit(upkeep.with_changes(clean, since=clean), "forget").number]
        for snapshot in snapshots[: upkeep.keep - 1]:
            upkeep.rewrite(clean if snapshot.number == clean.number else purged(snapshot))
            written.append(snapshot.number)
        upkeep.collect_garbage()
        return Forgotten(pages, sorted(written))


def forgotten_patterns(store: PathLike = "store") -> list[str]:
    """The patterns of the pages that are kept out."""
    return patterns_of(newest_snapshot(existing_store(store)) or Snapshot())


def _newest_first(folder: Folder) -> list[Snapshot]:
    return [read_snapshot(folder, number) for number in reversed(snapshot_numbers(folder))]


def _matches(folder: Folder, snapshots: list[Snapshot], patterns: list[str]) -> list[str]:
    pages: set[str] = set()
    for pattern in patterns:
        found = matching_pages(folder, snapshots, [pattern])
        if not found and not any(pattern in patterns_of(newest) for newest in snapshots[:1]):
            raise WebmillError(
                f"no page matches {pattern!r}, so nothing was forgotten. "
                "A pattern is a whole id or URL, in which * stands for any text"
            )
        pages |= found
    return sorted(pages)
