"""Questions about categories."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from webmill.api.reader import Reader, View, check_k
from webmill.categories.hierarchy import ROOT, Hierarchy, tidy
from webmill.categories.results import Filed, FilingScores, Listing, Proposal
from webmill.categories.tables import CATEGORIES, TAXONOMY
from webmill.errors import NotBuiltError, UsageError, WebmillError
from webmill.index.tables import PAGES
from webmill.section import located
from webmill.settings import PathLike
from webmill.store.parts import read_parts

if TYPE_CHECKING:
    from webmill.categories.catalogue import Catalogue

SUMMARY_CHARACTERS = 200


class Filing(Reader):
    def category(self, path: str = "", k: int = 50, *, offset: int = 0) -> Listing:
        """A category's subcategories, and k of its pages. The empty path is the top."""
        if k < 0 or offset < 0:
            raise UsageError("k and offset cannot be negative")

        def answer(view: View) -> Listing:
            catalogue = view.opened(_open_catalogue)
            return catalogue.listing(
                catalogue.hierarchy.find(path) if tidy(path) else ROOT, k, offset
            )

        return self._ask(answer)

    def categories_of(self, page: str) -> list[Filed]:
        """Where the page with this id or URL is filed, best first."""
        return self._ask(lambda view: _categories_of(view, page))

    def categorize(self, document: PathLike | bytes, k: int = 3) -> list[Proposal]:
        """The likeliest categories of a file, a URL or a document's bytes, with the reasons."""
        from webmill.api.analyse.categorizer import Categorizer
        from webmill.api.analyse.documents import read_document

        check_k(k)
        categorizer = self._ask(lambda view: view.opened(Categorizer))
        return categorizer.propose(read_document(document, self._view.settings), k)

    def catalogue(self, folder: PathLike, k: int | None = None, *, title: str = "Catalogue") -> int:
        """Write a static directory with at most k pages a category. Return its count of files."""
        from webmill.categories.site import write_site

        if "://" in os.fspath(folder):
            raise UsageError(f"a catalogue is written to a local folder, not to {folder}")
        check_k(k)
        read = self._ask(lambda view: (view.opened(_open_catalogue), _summaries(view)))
        try:
            return write_site(*read, Path(located(folder)), title, k)
        except OSError as error:
            raise WebmillError(f"cannot write a catalogue in {folder}: {error.strerror}") from None

    def score_categories(self, labels: PathLike) -> FilingScores:
        """Micro and macro F1 and the confusions, on labels that the store was not given."""
        from webmill.api.analyse.category_scores import score_categories

        return self._ask(lambda v: score_categories(v, v.opened(open_hierarchy), located(labels)))


def open_hierarchy(view: View) -> Hierarchy:
    if not len(taxonomy := view.read(TAXONOMY)):
        raise NotBuiltError("categories", "--set categories.labels=FILE")
    return Hierarchy.from_table(taxonomy)


def _open_catalogue(view: View) -> "Catalogue":
    from webmill.categories.catalogue import Catalogue

    hierarchy, pages = view.opened(open_hierarchy), PAGES.only("id", "url", "title")
    return Catalogue(hierarchy, view.read(CATEGORIES), view.read(pages))


def _read_filed(view: View) -> pa.Table:
    return view.read(CATEGORIES)


def _categories_of(view: View, page: str) -> list[Filed]:
    page_id, filed = view.pages.id_of(page), view.opened(_read_filed)
    own = filed.filter(pc.equal(filed["id"], page_id)).drop_columns("id")
    return [Filed(**one) for one in own.to_pylist()]


def _summaries(view: View) -> dict[str, str]:
    """How each page begins. Their texts are read one segment at a time."""
    summaries = {}
    for part in view.snapshot.tables[PAGES.name]:
        pages = read_parts(view.folder, PAGES.only("id", "text", "main_text"), [part])
        texts = pc.coalesce(pages["main_text"], pages["text"])
        beginnings = pc.utf8_slice_codeunits(texts, 0, 4 * SUMMARY_CHARACTERS).to_pylist()
        for page, text in zip(pages["id"].to_pylist(), beginnings, strict=True):
            line = " ".join(text.split())
            is_cut = len(line) > SUMMARY_CHARACTERS
            summaries[page] = f"{line[:SUMMARY_CHARACTERS].rsplit(' ', 1)[0]} …" if is_cut else line
    return summaries
