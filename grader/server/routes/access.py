"""Staff pages for tokens, and for the staff and their roles."""

from __future__ import annotations

import base64
import io

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.exports.plain import write_tokens
from grader.gradebook import Student
from grader.gradebook.access import Person
from grader.gradebook.wording import ROLES
from grader.operations import fingerprint, staff, tokens
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, SESSION_COOKIE, Acting, Form
from grader.server.classroom import Room
from grader.server.pages import go_to, page, student_url
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=INSTRUCTORS_ONLY)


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
        role=forms.text(form, "role") if person.kind == "staff" else "",
        sections=_sections(form),
        request=_request_key(request, form),
        session=request.cookies.get(SESSION_COOKIE, ""),
    )
    roster = context.book.roster
    holder = roster.get(person.name) if person.kind == "student" else Student(person.name)
    return _tokens_page(request, [(holder, token)], _home_of(person))


@pages.post("/tokens/revoke")
def revoke(context: Acting, form: Form) -> Response:
    person = _person(form)
    if person == Person("staff", context.who):  # the command line needs no token, so it may
        raise UserError(_("You cannot revoke your own token. Replace it instead."))
    tokens.revoke_token(context, person)
    return go_to(_home_of(person), saved="1")


@pages.get("/team")
def staff_list(request: Request, room: Room) -> Response:
    return page(
        request,
        "staff_list.html",
        zone=room.book.rules.zone(),
        members=[(member, fingerprint(member)) for member in room.book.staff.all()],
        holders=room.access.holders("staff"),
        sections=room.book.staff.sections(),
        ROLES=ROLES,
    )


@pages.post("/team/change")
def change_staff(context: Acting, form: Form) -> Response:
    name, role, seen = (forms.text(form, field) for field in ("staff", "role", "seen"))
    with context.together() as as_one:
        staff.appoint(as_one, name, role, _sections(form), seen=seen)
        staff.rename_staff(as_one, name, forms.text(form, "name"))
    has_stepped_down = name == context.who and role != "instructor"
    return go_to("/staff" if has_stepped_down else "/staff/team", saved="1")


@pages.post("/team/remove")
def remove_staff(context: Acting, form: Form) -> Response:
    staff.remove_staff(context, forms.text(form, "staff"))
    return go_to("/staff/team", saved="1")


def _sections(form: FormData) -> list[str]:
    """The boxes are hidden for an instructor, but are still sent."""
    return list(map(str, form.getlist("section"))) if form.get("role") == "marker" else []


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
    return student_url(person.name) if person.kind == "student" else "/staff/team"
