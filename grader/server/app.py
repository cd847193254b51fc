"""The web application: its routes, and how each kind of error is answered."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import grader
from grader.errors import DiskFullError, UserError, machine_error
from grader.gradebook import Conflict
from grader.operations import NotPermitted, OldPage
from grader.reports.sanitise import printable
from grader.server import routes
from grader.server.auth import BEARER, is_api, require_same_site
from grader.server.classroom import Classroom
from grader.server.middleware import Middleware
from grader.server.pages import go_to, page
from grader.server.refusal import Refusal, not_found
from grader.text import Text, _

_log = logging.getLogger(__name__)
_EXPLAINED = (
    HTTPException,
    UserError,
    RequestValidationError,
    ClientDisconnect,
    OSError,
    Exception,
)


def create_app(room: Classroom) -> FastAPI:
    app = FastAPI(
        title="grade",
        version=grader.__version__,
        description='Send `Authorization: Bearer TOKEN`. A refusal is `{"error": "why"}`.',
        docs_url=None,  # these two pages load their scripts from another site
        redoc_url=None,
        dependencies=[Depends(require_same_site)],
    )
    app.state.room = room
    app.add_middleware(Middleware)
    for router in routes.API:
        app.include_router(router, dependencies=[Depends(BEARER)])  # for the schema
    for router in routes.PAGES:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in _EXPLAINED:
        app.add_exception_handler(kind, _answer)
    return app


def _answer(request: Request, error: Exception) -> Response:
    status, message = _explained(error)
    headers: Mapping[str, str] = getattr(error, "headers", None) or {}
    if is_api(request):
        return JSONResponse({"error": printable(str(message))}, status, headers)
    must_sign_in = status == HTTPStatus.UNAUTHORIZED
    if must_sign_in and request.method == "GET":
        return go_to("/signin", next=f"{request.url.path}?{request.url.query}".rstrip("?"))
    template = "signin.html" if request.scope["path"] == "/signin" else "error.html"
    response = page(request, template, status, message=message, must_sign_in=must_sign_in)
    response.headers.update(headers)
    return response


def _explained(error: Exception) -> tuple[int, Text]:
    if isinstance(error, HTTPException) and error.status_code == HTTPStatus.NOT_FOUND:
        error = not_found()
    # The form parser hides a full disk behind a 400.
    if trouble := machine_error(error) or machine_error(error.__cause__ or error):
        _log.error("%s", trouble)  # it may name the server's folders, so only staff see it
        if isinstance(trouble, DiskFullError):
            message = _("The server's disk is full. Tell your teacher, and try again later.")
            return HTTPStatus.INSUFFICIENT_STORAGE, message
        message = _("The server is overloaded. Try again in a minute.")
        return HTTPStatus.SERVICE_UNAVAILABLE, message
    match error:
        case Refusal():
            return error.status_code, error.message
        case NotPermitted():
            return HTTPStatus.FORBIDDEN, error.describe()
        case Conflict() | OldPage():
            return HTTPStatus.CONFLICT, error.describe()
        case UserError():
            return HTTPStatus.BAD_REQUEST, error.describe()
        case HTTPException():
            return error.status_code, _malformed(error.detail)
        case RequestValidationError():
            fault = error.errors()[0]
            reason = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
            return HTTPStatus.UNPROCESSABLE_ENTITY, _malformed(reason)
        case ClientDisconnect():
            return HTTPStatus.BAD_REQUEST, _malformed("incomplete")
        case OSError():
            _log.error("A request failed.", exc_info=error)
    return HTTPStatus.INTERNAL_SERVER_ERROR, _("The server failed. Its log says why.")


def _malformed(reason: str) -> Text:
    return _("The server cannot take this request: {reason}", reason=reason)
