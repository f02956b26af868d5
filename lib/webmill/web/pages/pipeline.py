"""The pages for the store's operator. All need the token."""

from collections.abc import Callable

from fastapi import APIRouter, Depends, Request, Response

from webmill.web.guard import require_token
from webmill.web.limits import Name, Opened, RowOffset, Words
from webmill.web.pages.pipeline_parts import PARTS
from webmill.web.rendering import page

ROWS_A_PAGE = 25

router = APIRouter(include_in_schema=False, dependencies=[Depends(require_token)])


def _showing(part: str) -> Callable[[Request, Opened], Response]:
    def show(request: Request, collection: Opened) -> Response:
        return page(request, "pipeline", **PARTS[part](collection))

    return show


for part in PARTS:
    router.get(f"/{part}")(_showing(part))


@router.get("/table")
def rows(
    request: Request,
    collection: Opened,
    table: Name,
    offset: RowOffset = 0,
    column: Name = "",
    contains: Words = "",
) -> Response:
    state = {"table": table, "column": column, "contains": contains}
    window = collection.rows(table, ROWS_A_PAGE, offset=offset, column=column, contains=contains)
    values = {"layout": collection.layout(table, 0), "window": window, "state": state}
    return page(request, "table", offset=offset, step=ROWS_A_PAGE, **values)
