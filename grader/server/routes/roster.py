"""Staff pages for the roster: importing it, and changing one student."""

from __future__ import annotations

from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import MachineError, UserError
from grader.files import draft_of
from grader.gradebook import Student
from grader.operations import Context, NotPermitted, roster
from grader.operations.roster_file import ENCODINGS, AssignmentNeededError, RosterFile
from grader.operations.roster_import import RosterChangedError, import_roster, preview_roster
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, Acting, Form, SheetForm
from grader.server.classroom import Classroom, Room
from grader.server.pages import go_to, listing, page, student_url
from grader.text import Text, _

pages = APIRouter(prefix="/staff/students", dependencies=INSTRUCTORS_ONLY)

_DETAILS = ("id", "name", "email", "section")


@pages.get("")
def roster_page(request: Request, room: Room, q: str = "", p: int = 1) -> Response:
    return page(
        request,
        "students.html",
        found=listing(room.book.roster.people(), q, p),
        holders=room.access.holders("student"),
        revoked=set(room.access.revoked()),
        without=len(room.access.waiting()),
    )


@pages.post("")
def upload(request: Request, room: Room, context: Acting, form: SheetForm) -> Response:
    """The file waits on the server while staff look at what it would change."""
    data, name = forms.sheet(form)
    path = room.downloads.reserve("roster.csv")
    with draft_of(path) as file:
        file.write(data)
    return _preview(request, context, RosterFile(name, data), path.parent.name)


@pages.post("/preview")
def preview(request: Request, room: Room, context: Acting, form: Form) -> Response:
    return _preview(request, context, _waiting_file(room, form), forms.text(form, "key"))


@pages.post("/import")
def save(request: Request, room: Room, context: Acting, form: Form) -> Response:
    file = _waiting_file(room, form)
    try:
        import_roster(context, file, basis=forms.text(form, "basis"))
    except RosterChangedError as error:
        return _preview(request, context, file, forms.text(form, "key"), error.message)
    return go_to("/staff/students", saved="1")


@pages.post("/add")
def add(context: Acting, form: Form) -> Response:
    id, name, email, section = (forms.text(form, field) for field in _DETAILS)
    student = roster.add_student(context, Student(id, name, email, section))
    return go_to(student_url(student.id), saved="1")


@pages.post("/correct")
def correct(context: Acting, form: Form) -> Response:
    """Only the fields that were edited are sent on, so an old page undoes nobody's change."""
    student_id = forms.text(form, "was-id")
    edits = {
        field: forms.text(form, field)
        for field in _DETAILS
        if forms.text(form, field) != forms.text(form, f"was-{field}")
    }
    student = roster.correct_student(context, student_id, **edits)
    return go_to(student_url(student.id), saved="1")


@pages.post("/drop")
def drop(context: Acting, form: Form) -> Response:
    student_id = forms.text(form, "student")
    roster.drop_student(context, student_id, forms.text(form, "why"))
    return go_to(student_url(student_id), saved="1")


@pages.post("/restore")
def restore(context: Acting, form: Form) -> Response:
    student_id = forms.text(form, "student")
    roster.restore_student(context, student_id, forms.text(form, "why"))
    return go_to(student_url(student_id), saved="1")


@pages.post("/join")
def join(context: Acting, form: Form) -> Response:
    student_id = forms.text(form, "student")
    roster.join_work(context, student_id, forms.text(form, "other"))
    return go_to(student_url(student_id), saved="1")


def _waiting_file(room: Classroom, form: FormData) -> RosterFile:
    path = room.downloads.find(forms.text(form, "key"))
    if path is None:
        raise UserError(_("This upload has expired. Upload the roster again."))
    name, assignment_id, encoding = (
        forms.text(form, field) for field in ("name", "assignment", "encoding")
    )
    if assignment_id:
        room.book.rules.outline(assignment_id)  # refuses an unknown one
    return RosterFile(name, path.read_bytes(), assignment_id, encoding)


def _preview(
    request: Request, context: Context, file: RosterFile, key: str, warning: Text | None = None
) -> Response:
    """A file that is refused keeps its page too: another encoding may be all that it needs."""
    found, status = None, HTTPStatus.CONFLICT if warning else HTTPStatus.OK
    try:
        found = preview_roster(context, file)
    except AssignmentNeededError:
        warning = _("This sheet is for one assignment. Choose which.")
    except (NotPermitted, MachineError):
        raise
    except UserError as error:
        warning, status = error.describe(), HTTPStatus.BAD_REQUEST
    return page(
        request,
        "roster_preview.html",
        status,
        file=file,
        key=key,
        preview=found,
        warning=warning,
        encodings=ENCODINGS,
    )
