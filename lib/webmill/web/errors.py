"""Answer a failed request in one line: as JSON under /api, and else as a page."""

import json
import logging
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from webmill.api.reader import NoPageError
from webmill.errors import NotBuiltError, UsageError, WebmillError
from webmill.web.rendering import page, path_of

HEADINGS = {401: "The token is needed", 404: "Not found", 409: "Not built yet", 429: "One moment"}
UNREADABLE = "the store cannot be read just now: the server's log says why"


def refusal(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if path_of(request).startswith("/api/"):
        return Response(json.dumps({"error": message}), status, headers, "application/json")
    response = page(
        request, "error", heading=HEADINGS.get(status, "That did not work"), message=message
    )
    response.status_code = status
    response.headers.update(headers or {})
    return response


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, WebmillError):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(request, error.status_code, error.detail, error.headers)
        case RequestValidationError():
            fault = error.errors()[0]
            return refusal(request, 422, f"{fault['loc'][-1]}: {fault['msg']}")
        case NoPageError():
            return refusal(request, 404, str(error))
        case NotBuiltError():
            return refusal(request, 409, str(error))
        case UsageError():
            return refusal(request, 400, str(error))
    # These name the server's files, which are no visitor's business.
    logging.getLogger("webmill.web").error("error: %s", error)
    return refusal(request, 503, str(error) if request.state.has_token else UNREADABLE)
