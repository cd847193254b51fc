"""Staff pages for tokens."""

from __future__ import annotations

import base64
import io

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.exports.plain import write_tokens
from grader.gradebook import Student
from grader.gradebook.access import Person
from grader.operations import tokens
from grader.server import forms
from grader.server.auth import SESSION_COOKIE, STAFF_ONLY, Acting, Form
from grader.server.classroom import Room
from grader.server.pages import go_to, page, student_url
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)


@pages.post("/tokens/missing")
def issue_missing(request: Request, context: Acting, form: Form) -> Response:
    issued = tokens.issue_missing(context, _request_key(request, form))
    return _tokens_page(request, issued, "/staff/students")


@pages.post("/tokens/issue")
def issue(request: Request, context: Acting, form: Form) -> Response:
    person = _person(form)
    token = tokens.issue_token(
        context,
        person,
        replace="replace" in form,
        request=_request_key(request, form),
        session=request.cookies.get(SESSION_COOKIE, ""),
    )
    roster = context.book.roster
    holder = roster.get(person.name) if person.role == "student" else Student(person.name)
    return _tokens_page(request, [(holder, token)], _home_of(person))


@pages.post("/tokens/revoke")
def revoke(context: Acting, form: Form) -> Response:
    person = _person(form)
    if person == Person("staff", context.who):  # the command line needs no token, so it may
        raise UserError(_("You cannot revoke your own token. Replace it instead."))
    tokens.revoke_token(context, person)
    return go_to(_home_of(person), saved="1")


@pages.get("/team")
def team(request: Request, room: Room) -> Response:
    return page(request, "team.html", holders=room.access.holders("staff"))


def _tokens_page(request: Request, issued: list[tuple[Student, str]], back: str) -> Response:
    """The sheet is inside the page, so that the server keeps no copy."""
    sheet = io.BytesIO()
    write_tokens(issued, sheet)
    address = f"data:text/csv;base64,{base64.b64encode(sheet.getvalue()).decode()}"
    return page(request, "tokens.html", issued=issued, sheet=address, back=back)


def _request_key(request: Request, form: FormData) -> str:
    """The same when this browser sends this form again, and known to nobody else."""
    nonce = forms.text(form, "nonce")
    sender = request.cookies.get(SESSION_COOKIE) or request.headers.get("authorization")
    return nonce and f"{sender} {nonce}"


def _person(form: FormData) -> Person:
    if "student" in form:
        return Person("student", forms.text(form, "student"))
    return Person("staff", forms.text(form, "staff"))


def _home_of(person: Person) -> str:
    return student_url(person.name) if person.role == "student" else "/staff/team"
