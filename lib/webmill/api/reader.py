"""One open snapshot, and what all questions about it share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa

from webmill import settings as configuration
from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.kept import open_newest
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot, newest_snapshot
from webmill.table import Table
from webmill.tabular.files import Files, files_of

if TYPE_CHECKING:
    from webmill.search.searcher import Searcher

T = TypeVar("T")


class View:
    """A snapshot with its settings, and all that has been opened to answer from it."""

    def __init__(self, folder: Folder, snapshot: Snapshot, choices: configuration.Choices) -> None:
        self.folder, self.snapshot = folder, snapshot
        self.settings = configuration.resolve(snapshot.settings | choices)
        self._opened: dict[Callable[[View], Any], Any] = {}

    def opened(self, opener: "Callable[[View], T]") -> T:
        """What the opener makes of this view, made on first use."""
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


def _lost_parts(view: View) -> bool:
    return not view.snapshot.part_names <= view.folder.sizes("data").keys()
