"""Read a store: search it, and query its tables."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from webmill.api import settings as configuration
from webmill.api.settings import PathLike
from webmill.errors import UsageError, WebmillError, unknown
from webmill.store.folder import Folder
from webmill.store.parts import read_part
from webmill.store.snapshot import newest_snapshot

if TYPE_CHECKING:
    from webmill.search.index import Index
    from webmill.search.searcher import Hit, Searcher


class Collection:
    """One snapshot of a store. Later runs do not change it; open the store again to see them."""

    def __init__(self, store: PathLike, choices: configuration.Choices) -> None:
        self._folder = Folder(store)
        if not (snapshot := newest_snapshot(self._folder)):
            raise WebmillError(
                f"there is no store at {store}: build one with webmill run SOURCE -s {store}"
            )
        self._snapshot = snapshot
        self._settings = configuration.resolve(snapshot.settings | choices)
        self._searchers: dict[str, Searcher] = {}

    @property
    def tables(self) -> dict[str, int]:
        """The rows of each table."""
        return {
            name: sum(part.rows for part in parts) for name, parts in self._snapshot.tables.items()
        }

    def table(self, name: str) -> pa.Table:
        if name not in self._snapshot.tables:
            raise unknown("table", name, self._snapshot.tables)
        rows = pa.concat_tables(
            read_part(self._folder, part) for part in self._snapshot.tables[name]
        )
        if name != "pages":
            return rows
        main_text = pc.coalesce(rows["main_text"], rows["text"])
        return rows.set_column(rows.column_names.index("main_text"), "main_text", main_text)

    def sql(self, query: str) -> pa.Table:
        """Run a DuckDB query, in which each of the snapshot's tables has its name."""
        from webmill.api.sql import run_query

        return run_query(self._folder, self._snapshot, query)

    def search(self, query: str, k: int = 10, *, model: str = "default") -> list["Hit"]:
        return self._searcher(model).search(query, k)

    def search_many(
        self, queries: Sequence[str], k: int = 10, *, model: str = "default"
    ) -> pa.Table:
        """Rank many queries at once, without snippets: query (its index), rank, id and score."""
        return self._searcher(model).rank(queries, k)

    def preload(self, *, model: str = "default") -> None:
        """Decode the whole index into memory, so that no later search waits for a file."""
        self._searcher(model).preload()

    # Numba takes a moment to load, so only a search imports what needs it.

    @cached_property
    def _index(self) -> "Index":
        from webmill.search.index import Index

        return Index(self._folder, self._snapshot)

    def _searcher(self, model: str) -> "Searcher":
        from webmill.search.models import build_model
        from webmill.search.searcher import Searcher

        if model not in self._searchers:
            built = build_model(model, self._index, self._settings.search)
            self._searchers[model] = Searcher(self._index, built, self._settings.text)
        return self._searchers[model]


def open(
    store: PathLike = "store",
    *,
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Collection:
    """Open a store's newest snapshot. Only the search settings can differ from its own."""
    choices = configuration.read_conf(conf)[1]
    configuration.check_keys([*choices, *(asked := configuration.dotted(settings))])
    if fixed := [key for key in asked if not key.startswith("search.")]:
        raise UsageError(f"{fixed[0]} is fixed when a store is built: give it to webmill run")
    return Collection(
        store, {key: value for key, value in (choices | asked).items() if key.startswith("search.")}
    )
