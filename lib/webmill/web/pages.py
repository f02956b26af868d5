"""The pages for searching and exploring. An address holds all of a page's state."""

from time import perf_counter
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from webmill.web.limits import MAX_OFFSET, Model, Name, Opened, Words
from webmill.web.query_log import log_query
from webmill.web.rendering import page

HITS_A_PAGE = 10
LAST_PAGE = MAX_OFFSET // HITS_A_PAGE
LISTED = 40

PageNumber = Annotated[int, Query(alias="page", ge=1, le=LAST_PAGE)]

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/search")
def search(
    request: Request,
    collection: Opened,
    q: Words = "",
    like: Name = "",
    site: Name = "",
    category: Name = "",
    model: Model = "default",
    expand: bool = False,
    explain: bool = False,
    number: PageNumber = 1,
) -> Response:
    if not (q.strip() or like or site or category):
        return page(request, "welcome", page_count=collection.tables["pages"])
    started, offset = perf_counter(), (number - 1) * HITS_A_PAGE
    k = HITS_A_PAGE + 1  # copies fold, so only one more hit tells whether there is a next page
    if like:
        hits = collection.similar(like, k, offset=offset, model=model, explain=explain)
    else:
        hits = collection.search(
            q,
            k,
            offset=offset,
            site=site or None,
            category=category or None,
            model=model,
            expand=expand,
            explain=explain,
            facets=True,
        )
    state = {"q": q, "like": like, "site": site, "category": category}
    options = {"model": model * (model != "default"), "expand": +expand, "explain": +explain}
    if number == 1 and not (site or category or expand or explain):
        log_query(request, q)
    return page(
        request,
        "search",
        q=q,
        state=state | options,
        number=number,
        hits=hits,
        shown=hits[:HITS_A_PAGE],
        has_next=len(hits) == k and number < LAST_PAGE,
        milliseconds=max(round(1000 * (perf_counter() - started)), 1),
        corrected=collection.did_you_mean(q),
        related=[],
        concepts=[],
    )


@router.get("/page")
def details(request: Request, collection: Opened, id: Name) -> Response:
    found = collection.page(id, LISTED)
    linked = [link.page for link in (*found.inlinks, *found.outlinks) if link.is_internal]
    titles = {heading.id: heading.title for heading in collection.headings(linked)}
    return page(request, "page", page=found, titles=titles, page_count=collection.tables["pages"])
