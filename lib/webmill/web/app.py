"""Put the application together."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles

from webmill.api.collection import open as open_store
from webmill.settings import PathLike
from webmill.store.folder import Folder
from webmill.web.api import explore as explore_api
from webmill.web.api import pipeline as pipeline_api
from webmill.web.api import search as search_api
from webmill.web.api.schemas import Problem
from webmill.web.errors import handle_errors
from webmill.web.guard import Guard
from webmill.web.lanes import new_lanes
from webmill.web.live import Live
from webmill.web.options import Options
from webmill.web.pages import explore, integration, pipeline, search
from webmill.web.query_log import QueryLog
from webmill.web.searches import Searches

API = (
    *(search_api.batched, search_api.router),
    *(explore_api.router, explore_api.checks, pipeline_api.router),
)
PAGES = (
    *(search.router, explore.router, explore.checks, pipeline.router),
    *(integration.router, integration.searches),
)
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Problem,
        "description": "It is wrong, one too many, or needs a token or a table.",
    },
    503: {"model": Problem, "description": "The store is damaged."},
}


def create_app(
    store: PathLike = "store",
    options: Options | None = None,
    *,
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> FastAPI:
    """An ASGI application over a store's newest snapshot. `conf` and `settings` are `open`'s."""
    options, folder = options or Options(), Folder(store)
    live = Live(folder, partial(open_store, store, conf=conf, settings=settings), options.preload)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with live.following():
            yield

    app = FastAPI(
        title="webmill",
        summary="Search and explore a collection.",
        version=version("webmill"),
        servers=[{"url": options.base_url.rstrip("/")}] if options.base_url else None,
        docs_url=None,  # FastAPI's own pages load their scripts from outside
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    app.state.options, app.state.live, app.state.lanes = options, live, new_lanes()
    app.state.searches = Searches(app.state.lanes["search"])
    log = options.query_log
    app.state.query_log = log and QueryLog(log, options.token, folder.location)
    for router in API:
        app.include_router(router, responses=PROBLEMS)
    for router in PAGES:
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("webmill.web", "static")]))
    handle_errors(app)
    app.add_middleware(Guard, live=live, options=options)
    if origins := options.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    return app
