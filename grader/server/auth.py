"""Who is asking, whether they may, and whether the request really comes from our own page."""

from __future__ import annotations

import hmac
from collections.abc import AsyncIterator, Callable
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import BackgroundTasks, Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import FormData

from grader.gradebook.access import Person
from grader.intake.bounds import MB
from grader.operations import Context, Permission
from grader.server.classroom import Classroom, Room
from grader.server.middleware import BODY_LIMIT
from grader.server.refusal import Refusal
from grader.text import _

SESSION_COOKIE = "grade_session"

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_READING = ("GET", "HEAD")
_PERMISSIONS = {"student": Permission.HAND_IN, "staff": Permission.MARK | Permission.MANAGE}


def holder_of(room: Classroom, request: Request, token: str) -> Person:
    """Only wrong tokens count against an address, and a right one always gets through."""
    person = room.access.by_token(token)
    if person is None:
        room.wrong_tokens.spend(request.client and request.client.host)
        message = _("This token is wrong, or no longer valid. Ask your teacher for a new one.")
        raise Refusal(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
    return person


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/"))


def form_secret(request: Request) -> str:
    """What our own pages send back with each change. Another site cannot know it."""
    session = request.cookies.get(SESSION_COOKIE, "")
    return hmac.new(session.encode(), b"form", "sha256").hexdigest()


async def require_same_site(request: Request) -> None:
    if request.method in _READING:
        return
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        ours = site in ("same-origin", "none")
    else:
        ours = origin is None or urlsplit(origin).netloc == request.headers.get("host")
    if not ours:
        raise _forged()


async def _person(request: Request, room: Room, bearer: _Bearer) -> Person:
    if bearer:
        person: Person | None = holder_of(room, request, bearer.credentials)
    else:
        person = room.access.by_session(request.cookies.get(SESSION_COOKIE, ""))
    if person is None:
        raise Refusal(HTTPStatus.UNAUTHORIZED, _("Sign in first."), {"WWW-Authenticate": "Bearer"})
    request.state.person = person
    room.requests.spend(person)
    # A page's form carries the secret as a field instead, which `form_of_size` checks.
    if is_api(request) and not bearer and request.method not in _READING:
        _require_secret(request, request.headers.get("x-csrf-token"))
    return person


Anyone = Annotated[Person, Depends(_person)]


async def _context(room: Room, person: Anyone, later: BackgroundTasks) -> Context:
    def persist(task: Callable[[], None]) -> None:
        later.add_task(room.queue.retries.persist, task)

    return Context(room.book, person.name, _PERMISSIONS[person.role], persist)


Acting = Annotated[Context, Depends(_context)]
"""What a route passes to an operation."""


async def _student(person: Anyone) -> str:
    if person.role != "student":
        raise Refusal(HTTPStatus.FORBIDDEN, _("This is for students."))
    return person.name


async def _staff(person: Anyone) -> str:
    if person.role != "staff":
        raise Refusal(HTTPStatus.FORBIDDEN, _("This is for staff."))
    return person.name


Student = Annotated[str, Depends(_student)]
Staff = Annotated[str, Depends(_staff)]
STUDENTS_ONLY = [Depends(_student)]
STAFF_ONLY = [Depends(_staff)]


def form_of_size(size: int, files: int) -> Callable[..., AsyncIterator[FormData]]:
    """Unlike FastAPI's own form parameters, this reads nothing until the sender is known."""

    async def read(request: Request, _sender: Anyone, bearer: _Bearer) -> AsyncIterator[FormData]:
        request.state.body_limit = max(size, request.state.body_limit)
        async with request.form(max_files=files) as form:
            if not bearer and not is_api(request):
                _require_secret(request, form.get("csrf"))
            yield form

    return read


Form = Annotated[FormData, Depends(form_of_size(BODY_LIMIT, files=0))]
SheetForm = Annotated[FormData, Depends(form_of_size(20 * MB, files=1))]


def _require_secret(request: Request, given: object) -> None:
    if not hmac.compare_digest(str(given).encode(), form_secret(request).encode()):
        raise _forged()


def _forged() -> Refusal:
    message = _("This did not come from a current page of this server. Reload it, and try again.")
    return Refusal(HTTPStatus.FORBIDDEN, message)
