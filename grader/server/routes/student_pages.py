"""A student's pages about one assignment: its handout, uploads, receipts and reports."""

from __future__ import annotations

from contextlib import suppress
from http import HTTPStatus

from fastapi import APIRouter, Request, Response

from grader.errors import MachineError
from grader.gradebook.database import now
from grader.intake.bounds import MAX_FILES, size_in_words
from grader.operations.hand_in import ConfirmLate, HandedIn, confirm, hand_in, hold
from grader.operations.news import note_seen
from grader.operations.own_numbers import variant_for
from grader.remote import wording
from grader.reports.wording import headline
from grader.server import forms
from grader.server.auth import STUDENTS_ONLY, Acting, Form, Student
from grader.server.classroom import Chosen, Classroom, Room, RowId
from grader.server.pages import go_to, page, report_page
from grader.server.routes.reading import handout_html
from grader.server.standing import OwnStanding
from grader.server.uploads import (
    UploadForm,
    UploadRate,
    enqueue,
    own_attempt,
    own_receipt,
    uploaded,
)

pages = APIRouter(dependencies=STUDENTS_ONLY)


@pages.get("/assignments/{assignment_id}")
def assignment_page(
    request: Request, room: Room, context: Acting, assignment: Chosen, refresh: bool = False
) -> Response:
    """A page that is left open sends `refresh`. Nobody has then read the news."""
    standing = OwnStanding(room.book, assignment.id, context.who)
    response = page(
        request,
        "assignment.html",
        assignment=assignment,
        standing=standing,
        handout=handout_html(assignment, variant_for(room.book, assignment, context.who)),
        receipts=[standing.receipt(attempt, room.queue) for attempt in standing.attempts],
        wording=wording,
        max_files=MAX_FILES,
        size_in_words=size_in_words,
    )
    if not refresh:
        with suppress(MachineError):  # the news then stays, and the page can still be read
            note_seen(context, assignment.id, standing.sight)
    return response


@pages.post("/assignments/{assignment_id}/attempts", dependencies=[UploadRate])
def upload(
    request: Request, room: Room, context: Acting, assignment: Chosen, form: UploadForm
) -> Response:
    """A form that is sent twice holds the same files, and so counts once with no key."""
    work, arrived = uploaded(form, assignment), request.state.arrived
    try:
        return _to_receipt(room, hand_in(context, assignment, work, arrived))
    except ConfirmLate as question:
        return page(
            request,
            "confirm_late.html",
            HTTPStatus.CONFLICT,
            assignment=assignment,
            standing=OwnStanding(room.book, assignment.id, context.who),
            question=wording.LATE_QUESTION,
            cost=question.message,
            files=sorted(work.files),
            key=hold(context, assignment, work, arrived),
        )


@pages.post("/assignments/{assignment_id}/confirm")
def confirm_late(room: Room, context: Acting, assignment: Chosen, form: Form) -> Response:
    return _to_receipt(room, confirm(context, assignment, forms.text(form, "key"), now()))


def _to_receipt(room: Classroom, handed_in: HandedIn) -> Response:
    receipt = enqueue(room, handed_in)
    return go_to(f"/attempts/{receipt.id}" + ("?repeated=1" if receipt.repeated else ""))


@pages.get("/attempts/{attempt_id}")
def receipt(request: Request, room: Room, student: Student, attempt_id: RowId) -> Response:
    receipt, standing = own_receipt(room, student, attempt_id)
    return page(
        request,
        "receipt.html",
        receipt=receipt,
        standing=standing,
        view=standing.view(attempt_id) if receipt.stage == "graded" else None,
        wording=wording,
        headline=headline,
    )


@pages.get("/attempts/{attempt_id}/report")
def report(request: Request, room: Room, student: Student, attempt_id: RowId) -> Response:
    attempt, standing = own_attempt(room, student, attempt_id)
    if not standing.is_graded(attempt):
        return go_to(f"/attempts/{attempt_id}")
    return report_page(request, attempt, standing.view(attempt_id), standing.audience)


@pages.get("/attempts/{attempt_id}/files")
def files(room: Room, student: Student, attempt_id: RowId) -> Response:
    attempt, _standing = own_attempt(room, student, attempt_id)
    name = f"{attempt.assignment}-receipt-{attempt_id}.zip"
    return room.downloads.zipped(room.book.attempts.submission(attempt_id), name)
