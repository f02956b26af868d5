"""Fill the templates. Every value is escaped, so that what comes from pages stays text."""

from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from webmill import urls
from webmill.api.units import cell, counted, duration, size
from webmill.errors import NotBuiltError
from webmill.web.api.schemas import web_url
from webmill.web.drawing import charts, diagram

if TYPE_CHECKING:
    from webmill.search.hits import Hit

T = TypeVar("T")


def link(path: str, **parameters: Any) -> str:
    """A relative address, which holds under whatever folder a proxy serves us."""
    query = urlencode([pair for pair in parameters.items() if pair[1] and pair != ("page", 1)])
    return f"{path}?{query}" if query else path


def path_of(request: Request) -> str:
    """Without the folder under which another application may have mounted this one."""
    return str(request.scope["path"]).removeprefix(request.state.root_path)


def page(request: Request, name: str, /, **values: Any) -> HTMLResponse:
    path = path_of(request)
    shared = {
        "site_title": request.app.state.options.title,
        "has_token": request.state.has_token,
        "has_catalogue": bool(request.state.collection.tables.get("taxonomy")),
        "root": "../" * (path.count("/") - 1),
        "here": path.removeprefix("/"),
        "is_report": False,
    }
    return HTMLResponse(render(f"{name}.html", **shared, **values))


def render(template: str, /, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode(errors="replace")


def if_built(question: Callable[[], T]) -> T | NotBuiltError:
    """The answer, or else what a page shows in its place: the command that builds it."""
    try:
        return question()
    except NotBuiltError as error:
        return error


def _pieces(hit: "Hit") -> Iterator[tuple[str, bool]]:
    """A snippet's stretches, and whether each one matches the query."""
    cuts = [0, *chain.from_iterable(hit.highlights), len(hit.snippet)]
    return ((hit.snippet[a:b], n % 2 == 1) for n, (a, b) in enumerate(pairwise(cuts)))


def _address(name: str) -> str:
    """A URL as people read it."""
    return unquote(name.partition("//")[2]) if urls.is_web(name) else name


TEMPLATES = Environment(
    loader=PackageLoader("webmill.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(link=link, charts=charts, diagram=diagram)
TEMPLATES.filters.update(size=size, duration=duration, cell=cell, counted=counted)
TEMPLATES.filters.update(number="{:,}".format, pieces=_pieces, address=_address)
TEMPLATES.tests["web_url"] = web_url
TEMPLATES.tests["not_built"] = lambda answer: isinstance(answer, NotBuiltError)
