"""What other programs use: the embedded box, OpenSearch, and the page about them and the API."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse

from webmill.web.lanes import in_lane
from webmill.web.limits import Opened, Words
from webmill.web.rendering import page, render

SUGGESTIONS = 8

router = APIRouter(include_in_schema=False)
searches = APIRouter(include_in_schema=False, route_class=in_lane("search"))


@router.get("/embed.js")
async def embed() -> Response:
    return FileResponse(Path(__file__).parents[1] / "static" / "embed.js")


@router.get("/opensearch.xml")
async def description(request: Request) -> Response:
    text = render("opensearch.xml", base=_base(request), title=request.app.state.options.title)
    return Response(text, media_type="application/opensearchdescription+xml")


@searches.get("/suggestions.json")
def suggestions(collection: Opened, q: Words = "") -> Response:
    """For a browser's address bar."""
    found = collection.complete(q, SUGGESTIONS) if "vocabulary" in collection.tables else []
    texts = [completion.text for completion in found]
    return JSONResponse([q, texts], media_type="application/x-suggestions+json")


@router.get("/docs")
def docs(request: Request) -> Response:
    return page(request, "docs", base=_base(request), paths=request.app.openapi()["paths"])


@router.get("/robots.txt")
async def robots() -> Response:
    """Pages of hits are endless, and would trap a crawler."""
    return PlainTextResponse("User-agent: *\nDisallow: /\n")


def _base(request: Request) -> str:
    return str(request.app.state.options.base_url or request.base_url)
