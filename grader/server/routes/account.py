"""Signing in and out."""

from __future__ import annotations

import re

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from grader.gradebook.access import SESSION_LENGTH, Person
from grader.remote.protocol import VERSION, Account
from grader.server import forms
from grader.server.auth import SESSION_COOKIE, Anyone, Form, holder_of
from grader.server.classroom import Classroom, Room
from grader.server.pages import LESSON, go_to, page

api = APIRouter(prefix="/api", tags=["account"])
pages = APIRouter()

_OWN_ADDRESS = re.compile(r"/\w[\w/?=&%.+~-]*", re.ASCII)


@api.get("/me")
async def account(room: Room, person: Anyone) -> Account:
    """Whose token this is, and what can be handed in."""
    title = room.course.outline.title.source
    seen = room.opened() if person.kind == "student" else room.course.assignments()
    rules = {each.id: each.file_rules for each in seen}
    own = [id for id in rules if room.book.rules.settings(id).own_numbers]
    return Account(VERSION, person.kind, person.name, title, list(rules), rules, own)


@pages.get("/")
async def front_door(person: Anyone) -> Response:
    return go_to("/staff" if person.kind == "staff" else "/assignments")


@pages.get("/signin")
def sign_in_form(request: Request) -> Response:
    return page(request, "signin.html", message=None)


@pages.post("/signin")
async def sign_in(request: Request, room: Room, next: str = "") -> Response:
    token = forms.text(await request.form(max_files=0), "token")
    person = holder_of(room, request, token)
    room.requests.spend(person)
    response = go_to(next if await run_in_threadpool(_is_for, room, person, next) else "/")
    return with_session(
        request, response, await run_in_threadpool(room.access.begin_session, token)
    )


def with_session(request: Request, response: Response, session: str) -> Response:
    response.set_cookie(
        SESSION_COOKIE,
        session,
        max_age=int(SESSION_LENGTH.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response


def _is_for(room: Classroom, person: Person, address: str) -> bool:
    """On a shared computer, the address may be of whoever signed out last."""
    if not _OWN_ADDRESS.fullmatch(address):
        return False
    if number := re.match(r"/attempts/(\d{1,18})", address):
        attempt = room.book.attempts.find(int(number[1]))
        if attempt is None or person.kind != "student":
            return False
        return attempt.student in (
            person.name,
            room.book.teams.owner(attempt.assignment, person.name),
        )
    return address == LESSON or address.startswith("/staff") == (person.kind == "staff")


@pages.post("/signout")
def sign_out(request: Request, room: Room, _form: Form) -> Response:
    room.access.end_session(request.cookies.get(SESSION_COOKIE, ""))
    response = go_to("/signin")
    response.delete_cookie(SESSION_COOKIE)
    return response
