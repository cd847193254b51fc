"""A student's pages: assignments, uploads, receipts and reports."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response

from grader.remote import wording
from grader.reports.wording import headline
from grader.server.auth import STUDENTS_ONLY, Student
from grader.server.classroom import Chosen, Room, RowId
from grader.server.pages import go_to, page, report_page
from grader.server.standing import Standing
from grader.server.uploads import UploadForm, UploadRate, accept, own_attempt

pages = APIRouter(dependencies=STUDENTS_ONLY)


@pages.get("/assignments")
def overview(request: Request, room: Room, student: Student) -> Response:
    rows = [(each, Standing(room.book, each.id, student)) for each in room.course.assignments()]
    return page(request, "assignments.html", rows=rows, url=str(request.base_url).rstrip("/"))


@pages.get("/assignments/{assignment_id}")
def attempts(request: Request, room: Room, student: Student, assignment: Chosen) -> Response:
    standing = Standing(room.book, assignment.id, student)
    return page(
        request,
        "assignment.html",
        assignment=assignment,
        standing=standing,
        receipts=[standing.receipt(attempt, room.queue) for attempt in standing.attempts],
        wording=wording,
    )


@pages.post("/assignments/{assignment_id}/attempts", dependencies=[UploadRate])
def upload(
    request: Request, room: Room, student: Student, assignment: Chosen, form: UploadForm
) -> Response:
    """A form that is sent twice holds the same files, and so counts once with no key."""
    receipt = accept(room, request, student, assignment.id, form, key="")
    return go_to(f"/attempts/{receipt.id}" + ("?repeated=1" if receipt.repeated else ""))


@pages.get("/attempts/{attempt_id}")
def receipt(request: Request, room: Room, student: Student, attempt_id: RowId) -> Response:
    attempt, standing = own_attempt(room, student, attempt_id)
    receipt = standing.receipt(attempt, room.queue)
    if receipt.stage == "graded":  # perhaps only since `standing` was read
        attempt, standing = own_attempt(room, student, attempt_id)
    return page(
        request,
        "receipt.html",
        receipt=receipt,
        standing=standing,
        view=standing.view(attempt_id) if receipt.stage == "graded" else None,
        files=sorted(room.book.attempts.submission(attempt_id).files),
        wording=wording,
        headline=headline,
    )


@pages.get("/attempts/{attempt_id}/report")
def report(room: Room, student: Student, attempt_id: RowId) -> Response:
    _attempt, standing = own_attempt(room, student, attempt_id)
    return report_page(standing.view(attempt_id), standing.audience)
