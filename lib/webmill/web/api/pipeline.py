"""The JSON behind the pipeline pages. All of it needs the token."""

from typing import Any

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer

from webmill.api.inspect.crawl import BrokenLink, CrawlSummary
from webmill.api.inspect.laws import Laws
from webmill.api.inspect.overview import Overview
from webmill.api.inspect.page import RankedPage
from webmill.api.inspect.postings import TermPostings
from webmill.tabular.layout import Layout
from webmill.tabular.window import Window
from webmill.web.api.schemas import BowtiePart
from webmill.web.guard import require_token
from webmill.web.limits import Name, Opened, RowOffset, Rows, Words

# The guard has read the token by now. HTTPBearer only puts it in the API's description.
TOKEN = [Depends(require_token), Depends(HTTPBearer(auto_error=False))]

router = APIRouter(prefix="/api/pipeline", tags=["pipeline"], dependencies=TOKEN)


@router.get("")
def overview(collection: Opened) -> Overview:
    """The tables, and the last run's jobs and problems."""
    return collection.overview()


@router.get("/changes")
def changes(collection: Opened, k: Rows = 100) -> dict[str, list[str]]:
    """The ids that the last run added, changed and removed."""
    return collection.changes(k)


@router.get("/crawl")
def crawl(collection: Opened) -> CrawlSummary:
    """What became of the URLs by round, depth and host, and the failures by reason."""
    return collection.crawl_summary()


@router.get("/broken-links")
def broken_links(collection: Opened, k: Rows = 100) -> list[BrokenLink]:
    """The linked URLs that failed, and the linked pages that a folder lacks."""
    return collection.broken_links(k)


@router.get("/top-pages")
def top_pages(collection: Opened, k: Rows = 20) -> list[RankedPage]:
    """The pages with most PageRank."""
    return collection.top_pages(k)


@router.get("/bowtie", response_model=list[BowtiePart])
def bowtie(collection: Opened) -> Any:
    """How many pages each part of the link graph's bow-tie has."""
    return collection.bowtie_parts().to_pylist()


@router.get("/laws")
def laws(collection: Opened) -> Laws:
    """Zipf's and Heaps' laws, fitted to the vocabulary."""
    return collection.laws()


@router.get("/postings")
def postings(collection: Opened, word: Words, k: Rows = 20) -> list[TermPostings]:
    """A word's first postings, decoded."""
    return collection.postings(word, k)


@router.get("/layout")
def layout(collection: Opened, table: Name) -> Layout:
    """A table's schema, partitions, skew and compression."""
    return collection.layout(table)


@router.get("/rows")
def rows(
    collection: Opened,
    table: Name,
    k: Rows = 20,
    offset: RowOffset = 0,
    column: Name = "",
    contains: Words = "",
) -> Window:
    """Some of a table's rows, shortened: of all, or of those whose column contains some text."""
    return collection.rows(table, k, offset=offset, column=column, contains=contains)
