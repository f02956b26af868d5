"""What the store knows of one page, and the names of pages for lists."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from webmill import urls
from webmill.api.inspect_parquet import files_of, rows_from
from webmill.api.reader import View
from webmill.arrays import find_sorted, numbers, whole
from webmill.errors import UsageError
from webmill.graph.tables import LINKS, RANKS
from webmill.index.tables import ADDRESSES, TERMS, VOCABULARY
from webmill.kernel import Array
from webmill.search.pages import Pages
from webmill.table import STRING


class NoPageError(UsageError):
    pass


@dataclass(frozen=True)
class Heading:
    id: str
    url: str | None
    title: str


@dataclass(frozen=True)
class RankedPage(Heading):
    pagerank: float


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
    place: int | None
    """By PageRank: 1 and the number of pages that have more."""
    term_count: int
    terms: list[PageTerm]
    """Those with most weight."""
    outlink_count: int
    outlinks: list[PageLink]
    inlink_count: int
    inlinks: list[PageLink]
    """One for each page at the other end."""


def page_details(view: View, name: str, limit: int) -> PageDetails:
    number = _number_of(view, name)
    pages, heading = view.opened(_pages), _heading(view, number)
    text = pages.value(number, "main_text").as_py()
    ranks = view.opened(_ranks)
    terms = _terms(view, number) if view.has(TERMS) else pa.table({})
    outlinks = _links(view, "source", heading.id, "target")
    inlinks = _links(view, "target", heading.id, "source")
    return PageDetails(
        **vars(heading),
        language=pages.value(number, "language").as_py(),
        main_text=pages.value(number, "text").as_py() if text is None else text,
        pagerank=float(ranks[number]) if len(ranks) else None,
        place=1 + int(np.count_nonzero(ranks > ranks[number])) if len(ranks) else None,
        term_count=len(terms),
        terms=[PageTerm(**row) for row in terms[:limit].to_pylist()],
        outlink_count=len(outlinks),
        outlinks=[PageLink(**row) for row in outlinks[:limit].to_pylist()],
        inlink_count=len(inlinks),
        inlinks=[PageLink(**row) for row in inlinks[:limit].to_pylist()],
    )


def headings(view: View, ids: Sequence[str]) -> list[Heading]:
    found = find_sorted(pa.array(ids, STRING), view.opened(_addresses)["id"]).tolist()
    return [
        _heading(view, number) if number >= 0 else Heading(page, None, "")
        for page, number in zip(ids, found, strict=True)
    ]


def top_pages(view: View, k: int) -> list[RankedPage]:
    ranks = view.opened(_ranks)
    best = np.argsort(-ranks, kind="stable")[:k].tolist()
    return [RankedPage(**vars(_heading(view, n)), pagerank=float(ranks[n])) for n in best]


def _number_of(view: View, name: str) -> int:
    name = name.encode(errors="replace").decode()
    addresses, url = view.opened(_addresses), urls.normalise(name) or name
    for column, wanted in ("id", name), ("url", name), ("url", url):
        if (number := addresses[column].index(wanted).as_py()) >= 0:
            return int(number)
    raise NoPageError(f"no page has the id or URL {name}")


def _heading(view: View, number: int) -> Heading:
    address = view.opened(_addresses)[number : number + 1].to_pylist()[0]
    return Heading(**address, title=view.opened(_pages).value(number, "title").as_py() or "")


def _terms(view: View, number: int) -> pa.Table:
    row = rows_from(files_of(view, TERMS.name), number, 1)
    terms, counts, main = (pc.list_flatten(row[name]) for name in list(TERMS.columns)[1:])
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
    for opening in files_of(view, LINKS.name).values() if view.has(LINKS) else ():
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


def _addresses(view: View) -> pa.Table:
    return view.read(ADDRESSES.only("id", "url")).combine_chunks()


def _pages(view: View) -> Pages:
    return Pages(view.folder, view.snapshot.tables["pages"])


def _ranks(view: View) -> Array:
    return numbers(view.read(RANKS.only("pagerank"))["pagerank"])


def _vocabulary(view: View) -> pa.Table:
    return view.read(VOCABULARY.only("term", "word", "df"))
