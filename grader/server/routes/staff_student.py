"""Staff pages about one student: history, reports, extensions and overrides."""

from __future__ import annotations

import io

from fastapi import APIRouter, BackgroundTasks, Request, Response

from grader.disclosure import Audience
from grader.errors import UserError
from grader.exports.packs import pack_files
from grader.gradebook import WHOLE, Attempt, Grade, Gradebook, Override, student_view
from grader.gradebook.derivation import derivation
from grader.server import forms
from grader.server.auth import STAFF_ONLY, Form, Staff
from grader.server.classroom import Chosen, Room, RowId
from grader.server.pages import go_to, page, report_page, student_url
from grader.server.refusal import not_found
from grader.server.standing import OwnStanding
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)


@pages.get("/student")
def transcript(request: Request, room: Room, id: str) -> Response:
    book = room.book
    return page(
        request,
        "staff_student.html",
        student=book.roster.get(id),
        grades=[book.grade(assignment_id, id) for assignment_id in room.course.ids],
        issued=room.access.holders("student").get(id),
        audit=list(book.audit.entries(student=id))[::-1],
    )


@pages.get("/assignments/{assignment_id}/student")
def history(request: Request, room: Room, assignment: Chosen, id: str) -> Response:
    book = room.book
    grade, allowance = book.grade(assignment.id, id), book.rules.allowance(assignment.id, id)
    overrides = _overrides(book, grade)
    return page(
        request,
        "staff_history.html",
        grade=grade,
        outline=book.rules.outline(assignment.id),
        standing=OwnStanding(book, assignment.id, id),
        steps=dict(derivation(book, grade)).get(_("Points")),
        allowance=allowance,
        overrides=overrides,
        fingerprint=forms.fingerprint,
    )


@pages.post("/assignments/{assignment_id}/allowance")
def allow(
    room: Room, who: Staff, assignment: Chosen, id: str, form: Form, later: BackgroundTasks
) -> Response:
    rules = room.book.rules
    with room.book.transaction():
        old = rules.allowance(assignment.id, id)
        forms.require_unchanged(form, old)
        rules.allow(
            assignment.id,
            id,
            who=who,
            why=forms.text(form, "why"),
            due=forms.deadline(form, rules.settings(assignment.id).zone, old.due),
            extra_attempts=forms.count(form, "extra_attempts") or 0,
            excused="excused" in form,
        )
        room.redo_reports(later, assignment.id, id)
    return go_to(student_url(id, assignment.id), saved="1")


@pages.post("/assignments/{assignment_id}/override")
def override(
    room: Room, who: Staff, assignment: Chosen, id: str, form: Form, later: BackgroundTasks
) -> Response:
    book = room.book
    with book.transaction():
        overrides = _overrides(book, book.grade(assignment.id, id))
        forms.require_unchanged(form, overrides)  # a new upload changes these too
        old = overrides.get(forms.text(form, "item"))
        if old is None:
            raise UserError(_("This student has no result for that item."))
        book.marks.save_override(
            assignment.id,
            id,
            old.item,
            old.work,
            forms.number(form, "score"),
            forms.text(form, "comment"),
            revision=old.revision,
            who=who,
            why=forms.text(form, "why"),
        )
        room.redo_reports(later, assignment.id, id)
    return go_to(student_url(id, assignment.id), saved="1")


@pages.get("/attempts/{attempt_id}/report")
def report(room: Room, attempt_id: RowId) -> Response:
    attempt = _attempt(room.book, attempt_id)
    grade = room.book.grade(attempt.assignment, attempt.student)
    return report_page(student_view(room.book, grade, attempt_id, Audience.STAFF), Audience.STAFF)


@pages.get("/attempts/{attempt_id}/files")
def files(room: Room, attempt_id: RowId) -> Response:
    archive = io.BytesIO()
    pack_files(room.book.attempts.submission(_attempt(room.book, attempt_id).id), archive)
    headers = {"Content-Disposition": f'attachment; filename="attempt-{attempt_id}.zip"'}
    return Response(archive.getvalue(), media_type="application/zip", headers=headers)


def _attempt(book: Gradebook, attempt_id: int) -> Attempt:
    attempt = book.attempts.find(attempt_id)
    if attempt is None:
        raise not_found()
    return attempt


def _overrides(book: Gradebook, grade: Grade) -> dict[str, Override]:
    """For the whole grade and each item of the work that counts, blank where there is none."""
    items = grade.counted.items if grade.counted else []
    works = {WHOLE: grade.work} | {item.id: item.work for item in items}
    return {
        item_id: book.marks.override(grade.assignment, grade.student.id, item_id, work)
        for item_id, work in works.items()
    }
