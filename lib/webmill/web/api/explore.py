"""The JSON behind the pages for exploring."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Body

from webmill.api.inspect.page import PageDetails
from webmill.assist.keywords_results import Suggestions
from webmill.assist.plans import ReadingPlan
from webmill.categories.results import Listing
from webmill.copies.findings import Findings
from webmill.web.api import schemas
from webmill.web.lanes import in_lane
from webmill.web.limits import MAX_TEXT_CHARACTERS, Hits, Name, Offset, Opened, Rows, Words

Text = Annotated[str, Body(embed=True, max_length=MAX_TEXT_CHARACTERS)]

router = APIRouter(prefix="/api", tags=["explore"], route_class=in_lane("explore"))
checks = APIRouter(prefix="/api", tags=["explore"], route_class=in_lane("check"))


@router.get("/page")
def page(collection: Opened, id: Name, k: Rows = 20) -> PageDetails:
    """A page's text, rank, terms, links, categories and copies."""
    found = collection.page(id, k)
    return replace(found, url=schemas.web_url(found.url), copies=_with_web_urls(found.copies))


@router.get("/related", response_model=list[schemas.RelatedPage])
def related(collection: Opened, id: Name, k: Hits = 10) -> Any:
    """The pages whose links are most like this one's."""
    return collection.related(id, k).to_pylist()


@router.get("/suggest")
def suggest(collection: Opened, q: Words, k: Hits = 10, category: Name = "") -> Suggestions:
    """Keywords that narrow and widen a query, with their ROC points and the links between them."""
    return collection.suggest(q, k, category=category or None)


@router.get("/clusters", response_model=list[schemas.Cluster])
def clusters(collection: Opened, q: Words, k: Hits = 50, category: Name = "") -> Any:
    """The best hits, grouped under the keywords that narrow the query."""
    return collection.clusters(q, k, category=category or None)


@router.get("/plan")
def plan(collection: Opened, q: Words, known: Words = "") -> ReadingPlan:
    """Pages to read in order, from the words that are known to what is to be understood."""
    found = collection.plan(q, [known])
    return replace(found, steps=_with_web_urls(found.steps))


@router.get("/category")
def listing(collection: Opened, category: Name = "", k: Hits = 50, offset: Offset = 0) -> Listing:
    """A category's subcategories and pages. The empty one is the top."""
    found = collection.category(category, k, offset=offset)
    return replace(found, entries=_with_web_urls(found.entries))


@checks.post("/copies")
def copies(collection: Opened, text: Text, k: Hits = 10) -> Findings:
    """The pages that the body's {"text": ...} was copied from, passage by passage."""
    found = collection.copies_in(text, k)
    return replace(found, sources=_with_web_urls(found.sources))


def _with_web_urls(pages: list[Any]) -> list[Any]:
    return [replace(page, url=schemas.web_url(page.url)) for page in pages]
