"""Exports, each with a page that says what it left out."""

from __future__ import annotations

from collections.abc import Callable
from typing import IO

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from grader.errors import UserError
from grader.exports import Outcome
from grader.files import draft_of
from grader.lms import FOLDERS, PLATFORMS
from grader.operations.exports import export_grades, export_reports
from grader.operations.platform_sheets import fill_sheet
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, Acting, Form, SheetForm
from grader.server.classroom import Chosen, Classroom, Room
from grader.server.pages import page
from grader.server.refusal import not_found
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=INSTRUCTORS_ONLY)

_SHEETS = [name for name, platform in PLATFORMS.items() if platform.has_grade_sheet]
_PACKS = {"reports": FOLDERS.name} | {
    f"{name}-reports": name for name, platform in PLATFORMS.items() if platform.takes_reports
}


@pages.post("/export")
def export_course(request: Request, room: Room, context: Acting, form: Form) -> Response:
    zero = "missing_zero" in form
    return _offer(
        request,
        room,
        "grades.csv",
        lambda file: export_grades(context, [], file, missing_zero=zero),
    )


@pages.post("/assignments/{assignment_id}/export")
def export(
    request: Request, room: Room, context: Acting, assignment: Chosen, form: SheetForm
) -> Response:
    kind, zero = forms.text(form, "kind"), "missing_zero" in form
    if kind not in ("grades", *_SHEETS, *_PACKS):
        raise UserError(_("Choose what to export."))

    def write(file: IO[bytes]) -> Outcome:
        if kind in _PACKS:
            return export_reports(context, assignment.id, _PACKS[kind], file)
        if kind in _SHEETS:
            sheet, name = forms.sheet(form)
            column = forms.text(form, "column")
            return fill_sheet(
                context, kind, assignment.id, sheet, name, file, column=column, missing_zero=zero
            )
        return export_grades(context, [assignment.id], file, missing_zero=zero)

    suffix = "zip" if kind in _PACKS else "csv"
    return _offer(request, room, f"{assignment.id}-{kind}.{suffix}", write)


@pages.get("/downloads/{key}")
def download(room: Room, key: str) -> Response:
    path = room.downloads.find(key)
    if path is None:
        raise not_found()
    return FileResponse(path, filename=path.name)


def _offer(
    request: Request, room: Classroom, name: str, write: Callable[[IO[bytes]], Outcome]
) -> Response:
    path = room.downloads.reserve(name)
    with draft_of(path) as file:
        outcome = write(file)
    return page(request, "export.html", file=path, outcome=outcome)
