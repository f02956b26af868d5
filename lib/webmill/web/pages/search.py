"""The page for searching. Its address holds all its state."""

from time import perf_counter

from fastapi import APIRouter, Request, Response

from webmill.web.api.search import related_queries
from webmill.web.lanes import in_lane
from webmill.web.limits import LAST_PAGE, Model, Name, Opened, PageNumber, Words
from webmill.web.query_log import log_query
from webmill.web.rendering import page

HITS_A_PAGE = 10

router = APIRouter(include_in_schema=False, route_class=in_lane("search"))


@router.get("/")
@router.get("/search")
def search(
    request: Request,
    collection: Opened,
    q: Words = "",
    similar: Name = "",
    site: Name = "",
    category: Name = "",
    model: Model = "default",
    expand: bool = False,
    explain: bool = False,
    number: PageNumber = 1,
) -> Response:
    if not (q.strip() or similar or site or category):
        return page(request, "welcome", page_count=collection.tables["pages"])
    started, offset = perf_counter(), (number - 1) * HITS_A_PAGE
    k = HITS_A_PAGE + 1  # copies fold, so only one more hit tells whether there is a next page
    if similar:
        hits = collection.similar(similar, k, offset=offset, model=model, explain=explain)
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
    state = {"q": q, "similar": similar, "site": site, "category": category}
    options = {"model": model * (model != "default"), "expand": +expand, "explain": +explain}
    if number == 1 and not (site or category or expand or explain):
        log_query(request, q)
    # The counts beside the keywords are those of a plain search.
    can_narrow = (
        hits.total > 1 and not (similar or site or expand) and "keywords" in collection.tables
    )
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
        corrected=collection.spelling(q),
        related=related_queries(collection, q),
        keywords=collection.suggest(q, category=category or None).narrow if can_narrow else [],
    )
