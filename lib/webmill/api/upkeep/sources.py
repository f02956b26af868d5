"""List a store's sources, add to them, and take one out."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from webmill import urls
from webmill.api.run import run
from webmill.api.upkeep.snapshots import Entry, describe
from webmill.engine.report import Watcher
from webmill.errors import UsageError, unknown
from webmill.pipeline.report import RunReport
from webmill.pipeline.upkeep import upkeep_of
from webmill.section import located
from webmill.settings import PathLike
from webmill.store.kept import existing_store
from webmill.store.snapshot import Snapshot, Source, newest_snapshot


def list_sources(store: PathLike = "store") -> list[Source]:
    """Each one's location, and the prefix of its ids."""
    return (newest_snapshot(existing_store(store)) or Snapshot()).sources


def add_source(
    sources: PathLike | Iterable[PathLike], store: PathLike = "store", **options: Any
) -> RunReport:
    """`run`, with its options, on a store that must exist."""
    existing_store(store)
    return run(sources, store, **options)


def remove_source(
    sources: PathLike | Iterable[PathLike],
    store: PathLike = "store",
    *,
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> Entry:
    """Commit a snapshot without these sources and their pages. Older snapshots keep them.

    The other sources are not looked at, so their pages and ids stay just as they are.
    """
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not given:
        raise UsageError("name the sources to remove")
    with upkeep_of(store, runner, workers, watcher) as upkeep:
        known = upkeep.newest.sources
        going = [_find(os.fspath(written), known) for written in given]
        if not (staying := [source for source in known if source not in going]):
            raise UsageError("a store needs a source: add another first, or delete the store")
        built = upkeep.rebuild(replace(upkeep.newest, sources=staying))
        committed = upkeep.commit(built, "sources remove")
        upkeep.collect_garbage()
        return describe(upkeep.folder, committed)


def _find(written: str, known: list[Source]) -> Source:
    """A folder that has been deleted can be named too."""
    local = os.path.normpath(located(written))
    spellings = [
        written,
        written.rstrip("/"),
        urls.seed_url(written) if urls.is_web(written) else local,
    ]
    for source in known:
        if source.location in spellings:
            return source
    raise unknown("source", written, [source.location for source in known])
