"""Read a store: search it, and query its tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from webmill.api import settings as configuration
from webmill.api.conf_file import read_conf
from webmill.api.settings import PathLike
from webmill.errors import UsageError, WebmillError, unknown
from webmill.store.kept import open_newest
from webmill.store.parts import read_part
from webmill.store.snapshot import Snapshot, newest_snapshot

if TYPE_CHECKING:
    from webmill.api.why import Story
    from webmill.search.hits import Hits
    from webmill.search.searcher import Searcher
    from webmill.search.vocabulary import Completion

T = TypeVar("T")


class Collection:
    """One snapshot of a store. Later runs do not change it; open the store again to see them.

    Only if gc removes the snapshot's files does it move on to the newest by itself.
    """

    def __init__(self, store: PathLike, choices: configuration.Choices) -> None:
        self._folder, snapshot = open_newest(store)
        self._choices = choices
        self._opened: tuple[Snapshot, Searcher] | None = None
        self._adopt(snapshot)

    @property
    def tables(self) -> dict[str, int]:
        """The rows of each table."""
        return {
            name: sum(part.rows for part in parts) for name, parts in self._snapshot.tables.items()
        }

    def table(self, name: str) -> pa.Table:
        return self._ask(lambda: self._table(name))

    def _table(self, name: str) -> pa.Table:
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

        return self._ask(lambda: run_query(self._folder, self._snapshot, query))

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        offset: int = 0,
        model: str = "default",
        expand: bool = False,
        explain: bool = False,
    ) -> "Hits":
        """The best k hits after the first `offset`: a list, whose `total` counts all the hits."""
        return self._ask(lambda: self._searcher.search(query, k, offset, model, expand, explain))

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        *,
        model: str = "default",
        expand: bool = False,
        operators: bool | None = None,
    ) -> pa.Table:
        """Rank many queries at once, without snippets: query (its index), rank, id and score.

        Unless `operators` says otherwise, a query with two bare words side by side is prose, whose
        brackets, signs and quotes mean nothing.
        """
        if isinstance(queries, str):
            raise UsageError("search_many takes a list of queries, not one string")
        texts = list(queries)
        return self._ask(lambda: self._searcher.rank(texts, k, model, expand, operators))

    def similar(
        self,
        page: str,
        k: int = 10,
        *,
        offset: int = 0,
        model: str = "default",
        explain: bool = False,
    ) -> "Hits":
        """The pages most like the one with this id or URL."""
        return self._ask(lambda: self._searcher.similar(page, k, offset, model, explain))

    def did_you_mean(self, query: str) -> str | None:
        """The query with its misspelt words corrected, or None if there is nothing to correct."""
        return self._ask(lambda: self._searcher.did_you_mean(query))

    def complete(self, prefix: str, k: int = 10) -> list["Completion"]:
        """Finish the last word: pairs of text and the pages that have the word, most first."""
        return self._ask(lambda: self._searcher.complete(prefix, k))

    def why(self, url: str) -> "Story":
        """What became of a URL, or of the page with this id, in the store's newest snapshot."""
        from webmill.api.why import why

        return why(url, self._folder.location)

    def preload(self, *, model: str = "default", positions: bool = False) -> None:
        """Decode the whole index into memory, so that no later ranking waits for a file.

        Positions, which phrases need, are decoded if asked for or if the model always uses them.
        """
        self._ask(lambda: self._searcher.preload(model, positions))

    def _adopt(self, snapshot: Snapshot) -> None:
        self._settings = configuration.resolve(snapshot.settings | self._choices)
        self._snapshot = snapshot

    def _ask(self, question: Callable[[], T]) -> T:
        """If gc has removed a part of our snapshot, move on to the newest and ask again."""
        while True:
            asked = self._snapshot
            try:
                return question()
            except WebmillError:
                newest = newest_snapshot(self._folder)
                if not (newest and newest.number != asked.number and self._has_lost_parts(asked)):
                    raise
                if self._snapshot is asked:  # or another thread has moved on already
                    self._adopt(newest)

    def _has_lost_parts(self, snapshot: Snapshot) -> bool:
        present = self._folder.sizes("data")
        return any(part.name not in present for parts in snapshot.tables.values() for part in parts)

    @property
    def _searcher(self) -> "Searcher":
        if not (self._opened and self._opened[0] is self._snapshot):
            self._opened = self._snapshot, self._open_searcher(self._snapshot)
        return self._opened[1]

    def _open_searcher(self, snapshot: Snapshot) -> "Searcher":
        # Numba takes a moment to load, so only a search imports what needs it.
        from webmill.index.decode import Decoder
        from webmill.search.index import Index
        from webmill.search.searcher import Searcher

        settings = self._settings
        index = Index(self._folder, snapshot, settings.text, Decoder(settings.postings))
        return Searcher(index, settings.search)


def open(
    store: PathLike = "store",
    *,
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Collection:
    """Open a store's newest snapshot. Only the search settings can differ from its own."""
    choices = read_conf(conf)[1]
    configuration.check_keys([*choices, *(asked := configuration.dotted(settings))])
    if fixed := [key for key in asked if not key.startswith("search.")]:
        raise UsageError(f"{fixed[0]} is fixed when a store is built: give it to webmill run")
    return Collection(
        store, {key: value for key, value in (choices | asked).items() if key.startswith("search.")}
    )
