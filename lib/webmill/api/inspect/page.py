"""What the store knows of one page, and the names of pages for lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from webmill.api.reader import View
from webmill.arrays import find_sorted, numbers, offsets_of, whole
from webmill.categories.results import Filed
from webmill.copies.tables import COPIES
from webmill.graph.tables import LINKS, RANKS
from webmill.index.tables import PAGES, POSTINGS, TERMS, VOCABULARY
from webmill.kernel import Array
from webmill.table import STRING, Table
from webmill.tabular.window import rows_from

if TYPE_CHECKING:
    from webmill.api.collection import Collection


@dataclass(frozen=True)
class Heading:
    id: str
    url: str | None
    title: str


@dataclass(frozen=True)
class RankedPage(Heading):
    pagerank: float


@dataclass(frozen=True)
class Copy(Heading):
    is_exact: bool


@dataclass(frozen=True)
class PageTerm:
    term: str
    word: str
    count: int
    df: int
    weight: float
    """TF-IDF, by the count in the main text."""


@dataclass(frozen=True)
class PageLink:
    page: str
    """The link's other end: an id if it is internal, and otherwise a URL."""
    anchor: str | None
    is_internal: bool


@dataclass(frozen=True)
class PageDetails(Heading):
    language: str | None
    main_text: str
    pagerank: float | None
    rank: int | None
    """By PageRank: 1 and the number of pages that have more."""
    categories: list[Filed]
    copies: list[Copy]
    keywords: list[str]
    """By KeyGraph."""
    term_count: int
    terms: list[PageTerm]
    """Those with most weight."""
    outlink_count: int
    outlinks: list[PageLink]
    inlink_count: int
    inlinks: list[PageLink]
    """One for each page at the other end."""


def page_details(collection: "Collection", view: View, name: str, k: int) -> PageDetails:
    number = view.pages.number_of(name)
    [page] = _row(view, PAGES, number).drop_columns("blocks").to_pylist()
    page_id, ranks = page["id"], view.opened(_ranks)
    terms = _terms(view, number) if view.has(TERMS) else pa.table({})
    outlinks = _links(view, "source", page_id, "target")
    inlinks = _links(view, "target", page_id, "source")
    copies = collection.copies_of(page_id, k).to_pylist() if k and view.has(COPIES) else []
    keywords = collection.keygraph(page_id).keywords if view.has(POSTINGS) else []
    return PageDetails(
        id=page_id,
        url=page["url"],
        title=page["title"] or "",
        language=page["language"],
        main_text=page["text"] if page["main_text"] is None else page["main_text"],
        pagerank=float(ranks[number]) if len(ranks) else None,
        rank=1 + int(np.count_nonzero(ranks > ranks[number])) if len(ranks) else None,
        categories=collection.categories_of(page_id),
        copies=[Copy(**row) for row in copies],
        keywords=[keyword.word for keyword in keywords],
        term_count=len(terms),
        terms=[PageTerm(**row) for row in terms[:k].to_pylist()],
        outlink_count=len(outlinks),
        outlinks=[PageLink(**row) for row in outlinks[:k].to_pylist()],
        inlink_count=len(inlinks),
        inlinks=[PageLink(**row) for row in inlinks[:k].to_pylist()],
    )


def headings(view: View, ids: Sequence[str]) -> list[Heading]:
    pages = view.pages
    found = find_sorted(pa.array(ids, STRING), pages.places["id"])
    known = {row["id"]: Heading(**row) for row in pages.describe(found[found >= 0]).to_pylist()}
    return [known.get(page) or Heading(page, None, "") for page in ids]


def top_pages(view: View, k: int) -> list[RankedPage]:
    ranks = view.opened(_ranks)
    best = np.argsort(-ranks, kind="stable")[:k]
    rows = view.pages.describe(best).append_column("pagerank", [ranks[best]])
    return [RankedPage(**row) for row in rows.to_pylist()]


def _row(view: View, table: Table, number: int) -> pa.Table:
    """A page's row in a table that has one for each. Only its own segment is opened."""
    firsts = offsets_of([part.rows for part in view.snapshot.tables[table.name]])
    segment = int(firsts.searchsorted(number, "right")) - 1
    path, opening = list(view.files(table.name).items())[segment]
    return rows_from({path: opening}, number - int(firsts[segment]), 1)


def _terms(view: View, number: int) -> pa.Table:
    row = _row(view, TERMS, number)
    terms, counts, main = (
        pc.list_flatten(row[name]) for name in ("terms", "counts", "main_counts")
    )
    known = view.opened(_vocabulary).filter(pc.field("term").isin(whole(terms)))
    known = known.take(pc.index_in(terms, known["term"]))
    idf = np.log(view.snapshot.rows(TERMS.name) / numbers(known["df"]))
    tf = numbers(main)
    weights = (1 + np.log(np.maximum(tf, 1))) * idf * (tf > 0)
    weighed = known.append_column("count", counts).append_column("weight", [weights])
    return weighed.sort_by(
        [("weight", "descending"), ("count", "descending"), ("term", "ascending")]
    )


def _links(view: View, end: str, page: str, other_end: str) -> pa.Table:
    """Each row group's dictionary tells at once whether the page is there."""
    pieces = [LINKS.empty()]
    for opening in view.files(LINKS.name).values() if view.has(LINKS) else ():
        with opening() as source:
            file = pq.ParquetFile(source, read_dictionary=list(LINKS.repetitive))
            for group in range(file.num_row_groups):
                ends = whole(file.read_row_group(group, [end], use_threads=False)[end])
                if (code := ends.dictionary.index(page)).as_py() >= 0:
                    rows = file.read_row_group(group).filter(pc.equal(ends.indices, code))
                    pieces.append(LINKS.conform(rows))
    links = pa.concat_tables(pieces).sort_by([(other_end, "ascending"), ("anchor", "descending")])
    firsts = links.group_by(other_end, use_threads=False).aggregate(
        [("anchor", "first"), ("is_internal", "first")]
    )
    return firsts.rename_columns(["page", "anchor", "is_internal"])


def _ranks(view: View) -> Array:
    return numbers(view.read(RANKS.only("pagerank"))["pagerank"])


def _vocabulary(view: View) -> pa.Table:
    return view.read(VOCABULARY.only("term", "word", "df"))
