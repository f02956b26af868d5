"""The JSON API for searching."""

from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request

from webmill.web.api import schemas
from webmill.web.lanes import in_lane, visitor_of
from webmill.web.limits import Hits, Model, Name, Offset, Opened, Words
from webmill.web.query_log import log_query

if TYPE_CHECKING:
    from webmill.search import hits

router = APIRouter(prefix="/api", tags=["search"], route_class=in_lane("search"))
batched = APIRouter(prefix="/api", tags=["search"])


@batched.get("/search", response_model=schemas.Results)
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
    found = await request.app.state.searches.search(
        visitor_of(request),
        collection,
        q,
        k=k,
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
    return schemas.Spelling(corrected=collection.spelling(q))


@router.get("/related-queries")
def related_queries(collection: Opened, q: Words) -> schemas.RelatedQueries:
    """What those who asked this also asked, and the concepts that those queries form."""
    concepts = [
        {
            "queries": concept,
            "narrower": collection.with_concept(q, concept, "association"),
            "wider": collection.with_concept(q, concept, "synonym"),
        }
        for concept in collection.concepts(q)
    ]
    found = {"queries": collection.related_queries(q), "concepts": concepts}
    return schemas.RelatedQueries.model_validate(found)


def _results(found: "hits.Hits", snapshot: int) -> dict[str, Any]:
    return {"total": found.total, "hits": list(found), "facets": found.facets, "snapshot": snapshot}
