"""Staff pages for the roster and for tokens."""

from __future__ import annotations

import base64
import io

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.exports.tokens import write_tokens
from grader.gradebook import Student
from grader.gradebook.access import Person
from grader.gradebook.roster_file import import_roster
from grader.server import forms
from grader.server.auth import STAFF_ONLY, Form, SheetForm, Staff
from grader.server.classroom import Room
from grader.server.pages import go_to, listing, page, student_url
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)


@pages.get("/students")
def roster(request: Request, room: Room, q: str = "", p: int = 1) -> Response:
    return _roster_page(request, room, q, p)


@pages.post("/students")
def upload_roster(request: Request, room: Room, who: Staff, form: SheetForm) -> Response:
    imported = import_roster(room.book, *forms.sheet(form), who=who)
    return _roster_page(request, room, "", 1, imported)


@pages.post("/tokens/missing")
def issue_missing(request: Request, room: Room, who: Staff, _form: Form) -> Response:
    return _tokens_page(request, room.access.issue_missing(who=who), "/staff/students")


@pages.post("/tokens/issue")
def issue(request: Request, room: Room, who: Staff, form: Form) -> Response:
    person = _person(form)
    with room.book.transaction():
        if "replace" not in form and person.name in room.access.holders(person.role):
            raise UserError(_("`{name}` has a token already.", name=person.name))
        token = room.access.issue(person, who=who)
    holder = room.book.roster.get(person.name) if person.role == "student" else Student(person.name)
    return _tokens_page(request, [(holder, token)], _home_of(person))


@pages.post("/tokens/revoke")
def revoke(room: Room, who: Staff, form: Form) -> Response:
    person = _person(form)
    if person == Person("staff", who):
        raise UserError(_("You cannot revoke your own token. Replace it instead."))
    room.access.revoke(person, who=who)
    return go_to(_home_of(person), saved="1")


@pages.get("/team")
def team(request: Request, room: Room) -> Response:
    return page(request, "team.html", holders=room.access.holders("staff"))


def _roster_page(request: Request, room: Room, q: str, p: int, imported: object = None) -> Response:
    students, holders = room.book.roster.students(), room.access.holders("student")
    return page(
        request,
        "students.html",
        found=listing(students, q, p),
        holders=holders,
        without=sum(each.on_roster and each.id not in holders for each in students),
        imported=imported,
    )


def _tokens_page(request: Request, issued: list[tuple[Student, str]], back: str) -> Response:
    """The sheet is inside the page, so that the server keeps no copy."""
    sheet = io.BytesIO()
    write_tokens(issued, sheet)
    address = f"data:text/csv;base64,{base64.b64encode(sheet.getvalue()).decode()}"
    return page(request, "tokens.html", issued=issued, sheet=address, back=back)


def _person(form: FormData) -> Person:
    if "student" in form:
        return Person("student", forms.text(form, "student"))
    return Person("staff", forms.text(form, "staff"))


def _home_of(person: Person) -> str:
    return student_url(person.name) if person.role == "student" else "/staff/team"
