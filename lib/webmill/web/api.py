"""The JSON API for searching and exploring."""

from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request

from webmill.api.inspect_page import PageDetails
from webmill.web import schemas
from webmill.web.limits import Hits, Model, Name, Offset, Opened, Rows, Words
from webmill.web.query_log import log_query

if TYPE_CHECKING:
    from webmill.search import hits

router = APIRouter(prefix="/api", tags=["search"])


@router.get("/search", response_model=schemas.Results)
async def search(
    request: Request,
    collection: Opened,
    q: Words,
    k: Hits = 10,
    offset: Offset = 0,
    site: Name = "",
    category: Name = "",
    model: Model = "default",
    expand: bool = False,
    explain: bool = False,
    facets: bool = False,
    log: bool = True,
) -> Any:
    """The best hits, with snippets. log=false keeps a half-typed query out of the query log."""
    found = collection.search(
        q,
        k,
        offset=offset,
        site=site or None,
        category=category or None,
        model=model,
        expand=expand,
        explain=explain,
        facets=facets,
    )
    if log and not offset:
        log_query(request, q)
    return _results(found, collection.snapshot)


@router.get("/similar", response_model=schemas.Results)
def similar(collection: Opened, id: Name, k: Hits = 10, offset: Offset = 0) -> Any:
    """The pages most like the one with this id or URL."""
    return _results(collection.similar(id, k, offset=offset), collection.snapshot)


@router.get("/complete", response_model=list[schemas.Completion])
def complete(collection: Opened, q: Words, k: Hits = 10) -> Any:
    """The query with its last word finished in the ways that most pages have."""
    return collection.complete(q, k)


@router.get("/spelling")
def spelling(collection: Opened, q: Words) -> schemas.Spelling:
    """The query with its misspelt words corrected, or null."""
    return schemas.Spelling(corrected=collection.did_you_mean(q))


@router.get("/page")
def page(collection: Opened, id: Name, limit: Rows = 20) -> PageDetails:
    """A page's text, rank, terms, links, categories and copies."""
    return collection.page(id, limit)


def _results(found: "hits.Hits", snapshot: int) -> dict[str, Any]:
    return {"total": found.total, "hits": list(found), "facets": found.facets, "snapshot": snapshot}
