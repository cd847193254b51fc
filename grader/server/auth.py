"""Who is asking, whether they may, and whether the request really comes from our own page."""

import hmac
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated
from urllib.parse import unquote, urlsplit

from fastapi import BackgroundTasks, Depends, Request
from fastapi.security import HTTPBearer
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.gradebook.access import Person
from grader.gradebook.database import now
from grader.gradebook.times import readers_zone, time_zone
from grader.intake.bounds import MB
from grader.lms.lti import LAUNCH, LOGIN
from grader.operations import Context, Permission
from grader.server.classroom import Classroom, classroom_of
from grader.server.middleware import BODY_LIMIT
from grader.server.refusal import Refusal, not_found
from grader.text import _

SESSION_COOKIE = "grade_session"
_ZONE_COOKIE = "grade_zone"  # from pages.js

BEARER = HTTPBearer(auto_error=False)
_READING = ("GET", "HEAD")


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
    if request.method in _READING or request.scope["path"] in (LOGIN, LAUNCH):
        return  # an LMS posts to these two, and its signature stands in for this check
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        ours = site in ("same-origin", "none")
    else:
        ours = origin is None or urlsplit(origin).netloc == request.headers.get("host")
    if not ours:
        raise _forged()


async def _person(request: Request) -> Person:
    # Not as dependencies: FastAPI walks each again for everything that depends on this one.
    room, bearer = await classroom_of(request), await BEARER(request)
    if bearer:
        person: Person | None = holder_of(room, request, bearer.credentials)
    else:
        person = room.access.by_session(request.cookies.get(SESSION_COOKIE, ""))
    if person is None:
        raise Refusal(HTTPStatus.UNAUTHORIZED, _("Sign in first."), {"WWW-Authenticate": "Bearer"})
    request.state.person = person
    if person.kind == "student":  # staff read times in the zone in which they set them
        with suppress(UserError):
            readers_zone.set(time_zone(unquote(request.cookies.get(_ZONE_COOKIE, ""))[:64]).key)
    room.requests.spend(person)
    # A page's form carries the secret as a field instead, which `form_of_size` checks.
    if is_api(request) and not bearer and request.method not in _READING:
        _require_secret(request, request.headers.get("x-csrf-token"))
    return person


Anyone = Annotated[Person, Depends(_person)]


async def _context(request: Request, person: Anyone, later: BackgroundTasks) -> Context:
    room = await classroom_of(request)

    def persist(task: Callable[[], None]) -> None:
        def for_any_reader() -> None:
            readers_zone.set("")
            task()

        later.add_task(room.queue.retries.persist, for_any_reader)

    context = Context.of(room.book, person, persist)
    request.state.permissions = context.permissions
    return context


Acting = Annotated[Context, Depends(_context)]
"""What a route passes to an operation."""


@dataclass(frozen=True)
class Needs:
    """The permission that a route asks for. It gives the name of whoever has it.

    It also hides what the address names, by `{assignment_id}`, `{attempt_id}` or `?id=`: from a
    student, an assignment that has not opened, and from a marker, students of other sections.
    """

    permission: Permission

    async def __call__(self, request: Request, context: Acting) -> str:
        if self.permission not in context.permissions:
            raise Refusal(HTTPStatus.FORBIDDEN, _ONLY_FOR[self.permission])
        if _is_hidden(request, context):
            raise not_found()
        return context.who


def _is_hidden(request: Request, context: Context) -> bool:
    book, students = context.book, request.query_params.getlist("id")
    assignment_id = request.path_params.get("assignment_id")
    if (number := request.path_params.get("attempt_id")) is not None:
        is_id = number.isdecimal() and len(number) < 19
        if not (attempt := book.attempts.find(int(number)) if is_id else None):
            return True
        assignment_id, students = attempt.assignment, [*students, attempt.student]
    if Permission.MARK in context.permissions:
        return not all(map(context.may_see, students))
    is_known = assignment_id in book.rules.assignments()
    return is_known and not book.rules.settings(str(assignment_id)).has_opened(now())


_ONLY_FOR = {
    Permission.HAND_IN: _("This is for students."),
    Permission.MARK: _("This is for staff."),
    Permission.MANAGE: _("This is for instructors."),
}

STUDENTS_ONLY = [Depends(Needs(Permission.HAND_IN))]
STAFF_ONLY = [Depends(Needs(Permission.MARK))]
INSTRUCTORS_ONLY = [Depends(Needs(Permission.MANAGE))]
Student = Annotated[str, STUDENTS_ONLY[0]]
Staff = Annotated[str, STAFF_ONLY[0]]


def form_of_size(size: int, files: int) -> Callable[..., AsyncIterator[FormData]]:
    """Unlike FastAPI's own form parameters, this reads nothing until the sender is known."""

    async def read(request: Request, _sender: Anyone) -> AsyncIterator[FormData]:
        request.state.body_limit = max(size, request.state.body_limit)
        async with request.form(max_files=files) as form:
            if not is_api(request) and not await BEARER(request):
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
