"""The addresses that an LMS sends people to. No session guards them, and they may be in a frame."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Mapping
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, BackgroundTasks, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from grader.errors import MachineError, UserError
from grader.gradebook.lti import Registrations
from grader.lms import lti
from grader.lms.lti.launch import LOGIN_LENGTH, Launch, begin_login, placement
from grader.lms.lti.registration import register_with
from grader.lms.lti.tool import key_set
from grader.operations import Context, NotPermitted, Permission
from grader.operations.lti import LMS, accept_invitation, inviter
from grader.operations.lti_launch import claim_account, offer_claim, take_launch, tool_key
from grader.server.auth import holder_of
from grader.server.classroom import Classroom, Room
from grader.server.middleware import CONTENT_POLICY
from grader.server.pages import go_to, page, server_url
from grader.server.refusal import Refusal
from grader.server.routes.account import with_session
from grader.text import _

_FRAMED_POLICY = CONTENT_POLICY.replace("; form-action 'self'", "")  # a form goes to the LMS


class _ExplainedInFrame(APIRoute):
    """The server's usual page of refusal cannot be shown in a frame."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explain(request: Request) -> Response:
            try:
                return await handle(request)
            except MachineError:
                raise
            except UserError as error:
                status = HTTPStatus.FORBIDDEN if isinstance(error, NotPermitted) else 400
                return _framed(request, "refused", status, message=error.describe())

        return explain


pages = APIRouter(route_class=_ExplainedInFrame)


async def _fields(request: Request) -> Mapping[str, str]:
    async with request.form(max_files=0) as form:
        return {**request.query_params, **{name: str(value) for name, value in form.items()}}


_Fields = Annotated[Mapping[str, str], Depends(_fields)]


@pages.get(lti.KEYS)
def keys(room: Room) -> dict[str, object]:
    return key_set(tool_key(room.book))


@pages.api_route(lti.LOGIN, methods=["GET", "POST"])
def login(request: Request, room: Room, fields: _Fields) -> Response:
    """A session needs cookies, which a frame may not have. So it begins in a window of its own."""
    book, server = room.book, server_url(request)
    registration = Registrations(book.db).find(fields.get("iss", ""), fields.get("client_id", ""))
    has_window = request.headers.get("sec-fetch-dest") == "document" or "window" in fields
    if not (has_window or fields.get("target_link_uri") == server + lti.PLACE):
        return _framed(request, "open", address=f"{lti.LOGIN}?{urlencode({**fields, 'window': 1})}")
    state, address = begin_login(registration, tool_key(book), fields, server)
    response, is_secure = go_to(address), request.url.scheme == "https"
    response.set_cookie(
        _cookie(state),
        "1",
        max_age=int(LOGIN_LENGTH.total_seconds()),
        path=lti.LAUNCH,
        httponly=True,
        samesite="none" if is_secure else None,
        secure=is_secure,
    )
    return response


@pages.post(lti.LAUNCH)
def launch(request: Request, room: Room, fields: _Fields, later: BackgroundTasks) -> Response:
    if "error" in fields:
        reason = fields.get("error_description") or fields["error"]
        raise UserError(_("The LMS did not sign you in: {reason}", reason=reason))
    state = fields.get("state", "")
    context = Context(room.book, LMS, later=later.add_task)
    began_here = _cookie(state) in request.cookies
    found = take_launch(context, fields.get("id_token", ""), state, began_here=began_here)
    if found.is_placing:
        return _choice(request, room, found)
    if room.access.by_identity(found.iss, found.sub):
        response = _enter(request, room, (found.iss, found.sub), found.assignment)
    else:
        response = _claim_page(request, offer_claim(room.book, found), found.assignment)
    response.delete_cookie(_cookie(state), path=lti.LAUNCH)
    return response


@pages.post("/lti/claim")
async def claim(request: Request, room: Room, fields: _Fields) -> Response:
    ticket, assignment_id = fields.get("ticket", ""), fields.get("assignment", "")
    try:
        person = holder_of(room, request, fields.get("token", ""))
    except Refusal as wrong:
        return _claim_page(request, ticket, assignment_id, wrong)
    identity = await run_in_threadpool(claim_account, room.book, ticket, person)
    return await run_in_threadpool(_enter, request, room, identity, assignment_id)


@pages.get(lti.REGISTER + "/{code}")
def register(request: Request, room: Room, code: str, fields: _Fields) -> Response:
    inviter(room.book, code)  # before any request goes out
    if "openid_configuration" not in fields:
        raise UserError(_("Give this address to the LMS, which then opens it by itself."))
    registration = register_with(
        fields["openid_configuration"],
        fields.get("registration_token", ""),
        server_url(request),
        room.course.outline.title.source,
    )
    accept_invitation(room.book, code, registration)
    return _framed(request, "registered")


def _enter(
    request: Request, room: Classroom, identity: tuple[str, str], assignment_id: str
) -> Response:
    person = room.access.by_identity(*identity)
    address = "/"
    if person and person.kind == "staff" and assignment_id in room.course.ids:
        address = f"/staff/assignments/{assignment_id}"
    elif assignment_id in (each.id for each in room.opened()):
        address = f"/assignments/{assignment_id}"
    return with_session(request, go_to(address), room.access.begin_session(identity))


def _choice(request: Request, room: Classroom, launch: Launch) -> Response:
    book, person = room.book, room.access.by_identity(launch.iss, launch.sub)
    if person is None or Permission.MANAGE not in Context.of(book, person).permissions:
        raise NotPermitted(_("This is for instructors."))
    registration = Registrations(book.db).find(launch.iss, launch.client_id)
    signer = launch, registration, tool_key(book), server_url(request)
    outlines = map(book.rules.outline, room.course.ids)
    choices = [
        (each, placement(*signer, (each.id, f"{each.id} {each.title}", each.points)))
        for each in outlines
    ]
    return _framed(request, "place", choices=choices, address=launch.return_url)


def _claim_page(
    request: Request, ticket: str, assignment_id: str, wrong: Refusal | None = None
) -> Response:
    status, message = (wrong.status_code, wrong.message) if wrong else (HTTPStatus.OK, None)
    return page(
        request, "lti_claim.html", status, ticket=ticket, assignment=assignment_id, message=message
    )


def _framed(request: Request, step: str, status: int = HTTPStatus.OK, **values: Any) -> Response:
    response = page(request, "lti_frame.html", status, step=step, policy=_FRAMED_POLICY, **values)
    response.headers["Content-Security-Policy"] = _FRAMED_POLICY
    # An LMS that checks for forged forms refuses the origin `null`, which `same-origin` sends.
    response.headers["Referrer-Policy"] = "strict-origin"
    return response


def _cookie(state: str) -> str:
    """One for each login, so that two tabs do not spoil each other's."""
    return f"grade_login_{state}"
