"""One open snapshot, and what all questions about it share."""

from collections.abc import Callable
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa

from webmill import settings as configuration
from webmill.errors import UsageError, WebmillError
from webmill.store.folder import Folder
from webmill.store.kept import open_newest
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot, newest_snapshot
from webmill.table import Table
from webmill.tabular.files import Files, files_of

if TYPE_CHECKING:
    from webmill.api.page_view import PageView
    from webmill.search.searcher import Searcher

T = TypeVar("T")


class NoPageError(UsageError):
    """No page has the id or URL that was asked about."""


class View:
    """A snapshot with its settings, and all that has been opened to answer from it."""

    def __init__(self, folder: Folder, snapshot: Snapshot, choices: configuration.Choices) -> None:
        self.folder, self.snapshot = folder, snapshot
        self.settings = configuration.resolve(snapshot.settings | choices)
        self._opened: dict[Callable[[View], Any], Any] = {}
        self._opening: dict[Callable[[View], Any], RLock] = {}

    def opened(self, opener: "Callable[[View], T]") -> T:
        """What the opener makes of this view, made on first use."""
        if opener not in self._opened:
            with self._opening.setdefault(opener, RLock()):  # so that threads make it only once
                if opener not in self._opened:
                    self._opened[opener] = opener(self)
        return cast(T, self._opened[opener])

    def has(self, table: Table) -> bool:
        return table.name in self.snapshot.tables

    def read(self, table: Table) -> pa.Table:
        """The table's declared columns, whole. It is empty if the snapshot lacks the table."""
        return read_parts(self.folder, table, self.snapshot.tables.get(table.name, []))

    def files(self, table: str) -> Files:
        return files_of(self.folder, self.snapshot, table)

    def sql(self, query: str, *parameters: str) -> pa.Table:
        from webmill.tabular.sql import run_query  # DuckDB takes a moment to load

        return run_query(self.folder, self.snapshot, query, *parameters)

    @property
    def pages(self) -> "PageView":
        from webmill.api.page_view import PageView

        return self.opened(PageView)

    @property
    def searcher(self) -> "Searcher":
        from webmill.api.search.queries import open_searcher

        return self.opened(open_searcher)


class Reader:
    """The base of each group of a collection's methods."""

    def __init__(self, store: configuration.PathLike, choices: configuration.Choices) -> None:
        self._choices = choices
        self._view = View(*open_newest(store), choices)

    def _ask(self, question: Callable[[View], T]) -> T:
        """If gc has removed a part of our snapshot, move on to the newest and ask again."""
        while True:
            asked = self._view
            try:
                return question(asked)
            except WebmillError:
                newest = newest_snapshot(asked.folder)
                if not (newest and newest.number != asked.snapshot.number and _lost_parts(asked)):
                    raise
                if self._view is asked:  # or another thread has moved on already
                    self._view = View(asked.folder, newest, self._choices)


def check_k(k: int | None, least: int = 1) -> None:
    if k is not None and k < least:
        raise UsageError(f"k must be {least} or more, not {k}")


def _lost_parts(view: View) -> bool:
    return not view.snapshot.part_names <= view.folder.sizes("data").keys()
