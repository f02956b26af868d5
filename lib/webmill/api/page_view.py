"""Find a snapshot's pages by name, and read a few of them."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.api.reader import NoPageError, View
from webmill.graph.tables import PLACES
from webmill.index.tables import PAGES
from webmill.kernel import Array
from webmill.search.pages import Pages
from webmill.store.parts import read_parts
from webmill.table import STRING, Table


class PageView:
    def __init__(self, view: View) -> None:
        self.places = view.read(PLACES).combine_chunks()
        """The ids and URLs. A page's number is its row."""
        self._pages = Pages(view.folder, view.snapshot.tables.get(PAGES.name, []))

    def number_of(self, page: str) -> int:
        """By its id, or by its URL in any spelling."""
        name = page.encode(errors="replace").decode()
        for spelling in filter(None, (name, urls.is_web(name) and urls.normalise(name))):
            for column in self.places.columns:
                if (number := int(pc.index(column, pa.scalar(spelling, STRING)).as_py())) >= 0:
                    return number
        raise NoPageError(f"no page has the id or URL {name}")

    def id_of(self, page: str) -> str:
        return str(self.places["id"][self.number_of(page)].as_py())

    def describe(self, pages: Array) -> pa.Table:
        """Their ids, URLs and titles."""
        titles = [self._pages.heading(page)[1] for page in pages.tolist()]
        return self.places.take(pages).append_column("title", pa.array(titles, STRING))


def each_part(view: View, table: Table) -> Iterator[pa.Table]:
    """A table that need not fit in memory, a part at a time."""
    for part in view.snapshot.tables.get(table.name, []):
        yield read_parts(view.folder, table, [part])
