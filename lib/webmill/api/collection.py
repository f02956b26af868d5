"""Open a store, and read its tables."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from webmill import settings as configuration
from webmill.api.analyse.categories import Filing
from webmill.api.analyse.copies import Copying
from webmill.api.analyse.links import Linking
from webmill.api.conf_file import read_conf
from webmill.api.inspect.methods import Inspecting
from webmill.api.reader import View
from webmill.api.search.logs import LogMining
from webmill.api.search.plans import Planning
from webmill.api.search.queries import Searching
from webmill.api.search.suggestions import Suggesting
from webmill.api.units import counted
from webmill.errors import UsageError, unknown
from webmill.settings import PathLike
from webmill.store.parts import read_part


class Collection(Searching, Linking, Copying, Suggesting, Planning, LogMining, Filing, Inspecting):
    """One snapshot of a store. Later runs do not change it; open the store again to see them.

    Only if gc removes the snapshot's files does it move on to the newest by itself.
    """

    def __repr__(self) -> str:
        pages = counted(self._view.snapshot.rows("pages"), "page")
        return f"<Collection: {pages}, snapshot {self.snapshot} of {self._view.folder.location}>"

    @property
    def tables(self) -> dict[str, int]:
        """The rows of each table."""
        tables = self._view.snapshot.tables
        return {name: sum(part.rows for part in parts) for name, parts in tables.items()}

    def table(self, name: str) -> pa.Table:
        """One of the snapshot's tables, whole."""
        return self._ask(lambda view: _table(view, name))

    def sql(self, query: str) -> pa.Table:
        """Run a DuckDB query, in which each of the snapshot's tables has its name."""
        return self._ask(lambda view: view.sql(query))

    def sql_batches(self, query: str) -> AbstractContextManager[pa.RecordBatchReader]:
        """The same in batches, for a result that need not fit in memory. Use it in `with`."""
        from webmill.tabular.sql import stream_query

        return stream_query(self._view.folder, self._view.snapshot, query)


def _table(view: View, name: str) -> pa.Table:
    if name not in view.snapshot.tables:
        raise unknown("table", name, view.snapshot.tables)
    rows = pa.concat_tables(read_part(view.folder, part) for part in view.snapshot.tables[name])
    if name != "pages":
        return rows
    main_text = pc.coalesce(rows["main_text"], rows["text"])
    return rows.set_column(rows.column_names.index("main_text"), "main_text", main_text)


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
