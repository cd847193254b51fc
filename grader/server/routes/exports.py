"""Exports, each with a page that says what it left out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import IO

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from grader.errors import UserError
from grader.exports import Outcome, fill_canvas, fill_moodle, pack_reports, plain_csv
from grader.exports.packs import Layout
from grader.files import draft_of
from grader.server import forms
from grader.server.auth import STAFF_ONLY, Form, SheetForm
from grader.server.classroom import Chosen, Classroom, Room
from grader.server.pages import page
from grader.server.refusal import not_found
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)

_SHEETS = {"canvas": fill_canvas, "moodle": fill_moodle}
_PACKS: dict[str, Layout] = {
    "reports": "folders",
    "canvas-reports": "canvas",
    "moodle-reports": "moodle",
}


@pages.post("/export")
def export_course(request: Request, room: Room, form: Form) -> Response:
    zero = "missing_zero" in form
    return _offer(
        request, room, "grades.csv", lambda file: plain_csv(room.book, [], file, missing_zero=zero)
    )


@pages.post("/assignments/{assignment_id}/export")
def export(request: Request, room: Room, assignment: Chosen, form: SheetForm) -> Response:
    kind, zero = forms.text(form, "kind"), "missing_zero" in form
    if kind not in ("grades", *_SHEETS, *_PACKS):
        raise UserError(_("Choose what to export."))

    def write(file: IO[bytes]) -> Outcome:
        if kind in _PACKS:
            return pack_reports(room.book, assignment.id, _PACKS[kind], file)
        if kind in _SHEETS:
            sheet, name = forms.sheet(form)
            column = forms.text(form, "column")
            fill = _SHEETS[kind]
            return fill(
                room.book, assignment.id, sheet, name, file, column=column, missing_zero=zero
            )
        return plain_csv(room.book, [assignment.id], file, missing_zero=zero)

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
    left_out = defaultdict(list)
    for omission in outcome.left_out:
        left_out[omission.assignment, omission.reason].append(omission.student)
    return page(request, "export.html", file=path, outcome=outcome, left_out=left_out)
