"""Staff pages about one student: history, reports, extensions and overrides."""

from __future__ import annotations

from itertools import groupby

from fastapi import APIRouter, Request, Response

from grader.disclosure import Audience
from grader.errors import Location
from grader.gradebook import Attempt, Gradebook, student_view
from grader.gradebook.audit_wording import describe
from grader.gradebook.database import now
from grader.gradebook.derivation import derivation
from grader.gradebook.feedback import has_seen_verdicts
from grader.gradebook.term_so_far import term_so_far
from grader.insights.code import code_lines
from grader.operations import fingerprint, marks, rules
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, STAFF_ONLY, Acting, Form
from grader.server.classroom import Chosen, Room, RowId
from grader.server.pages import go_to, page, report_page, student_url
from grader.server.refusal import not_found
from grader.text import _

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)

_RECENT = 20


@pages.get("/student")
def transcript(request: Request, room: Room, id: str) -> Response:
    book = room.book
    return page(
        request,
        "staff_student.html",
        student=book.roster.get(id),
        grades=[book.grade(assignment_id, id) for assignment_id in room.course.ids],
        term=term_so_far(book, id, now(), for_staff=True),
        issued=room.access.holders("student").get(id),
        audit=[(each, describe(book, each)) for each in book.audit.latest(_RECENT, student=id)],
        zone=book.rules.zone(),
    )


@pages.get("/assignments/{assignment_id}/student")
def history(request: Request, room: Room, assignment: Chosen, id: str) -> Response:
    book = room.book
    grade = book.grade(assignment.id, id)
    team = book.teams.owner(assignment.id, id)
    own = book.rules.allowance(assignment.id, id)
    outline = book.rules.outline(assignment.id)
    return page(
        request,
        "staff_history.html",
        allowance=own,
        team=book.roster.get(team),
        members=book.teams.members(team),
        grade=grade,
        outline=outline,
        titles={item.id: item.title for item in outline.items},
        is_closed=grade.terms.is_closed(now()),
        steps=dict(derivation(book, grade)).get(_("Points")),
        seen_allowance=fingerprint(own),
        seen_overrides=fingerprint(marks.overrides_as_seen(grade)),
        has_seen_verdicts=has_seen_verdicts(book, grade, now()),
    )


@pages.post("/assignments/{assignment_id}/allowance", dependencies=INSTRUCTORS_ONLY)
def allow(context: Acting, assignment: Chosen, id: str, form: Form) -> Response:
    zone = context.book.rules.settings(assignment.id).zone
    old = context.book.rules.allowance(assignment.id, id)
    rules.allow(
        context,
        assignment.id,
        id,
        due=forms.deadline(form, zone, old.due),
        extra_attempts=forms.count(form, "extra_attempts") or 0,
        excused="excused" in form,
        any_numbers="any_numbers" in form,
        reopen="reopen" in form,
        **forms.grounds(form),
    )
    return go_to(student_url(id, assignment.id), saved="1")


@pages.post("/assignments/{assignment_id}/override", dependencies=INSTRUCTORS_ONLY)
def set_override(context: Acting, assignment: Chosen, id: str, form: Form) -> Response:
    item_id, comment = forms.text(form, "item"), forms.text(form, "comment")
    score = forms.number(form, "score")
    marks.set_override(context, assignment.id, id, item_id, score, comment, **forms.grounds(form))
    return go_to(student_url(id, assignment.id), saved="1")


@pages.post("/assignments/{assignment_id}/override/keep", dependencies=INSTRUCTORS_ONLY)
def keep_override(context: Acting, assignment: Chosen, id: str, form: Form) -> Response:
    marks.keep_override(context, assignment.id, id, forms.text(form, "item"), **forms.grounds(form))
    return go_to(student_url(id, assignment.id), saved="1")


@pages.post("/assignments/{assignment_id}/override/remove", dependencies=INSTRUCTORS_ONLY)
def remove_override(context: Acting, assignment: Chosen, id: str, form: Form) -> Response:
    item_id = forms.text(form, "item")
    marks.remove_override(context, assignment.id, id, item_id, **forms.grounds(form))
    return go_to(student_url(id, assignment.id), saved="1")


@pages.get("/attempts/{attempt_id}/report")
def report(request: Request, room: Room, attempt_id: RowId) -> Response:
    attempt = _attempt(room.book, attempt_id)
    grade = room.book.grade(attempt.assignment, attempt.student)
    view = student_view(room.book, grade, attempt_id, Audience.STAFF)
    return report_page(request, attempt, view, Audience.STAFF)


@pages.get("/attempts/{attempt_id}/code")
def code(request: Request, room: Room, attempt_id: RowId) -> Response:
    book, attempt = room.book, _attempt(room.book, attempt_id)
    lines = []
    if attempt.assignment in room.course.ids and not attempt.problem:
        assignment = room.course.assignment(attempt.assignment)
        lines = code_lines(book.attempts.submission(attempt_id), assignment)
    return page(
        request,
        "staff_code.html",
        attempt=attempt,
        student=book.roster.get(attempt.student),
        has_report=book.results.load(attempt_id) is not None,
        passages=[
            (Location(file, cell=cell).describe(), list(passage))
            for (file, cell), passage in groupby(lines, lambda line: (line.file, line.cell))
        ],
    )


@pages.get("/attempts/{attempt_id}/files")
def files(room: Room, attempt_id: RowId) -> Response:
    book, attempt = room.book, _attempt(room.book, attempt_id)
    number = book.attempts.history(attempt.assignment, attempt.student).index(attempt) + 1
    name = f"{book.roster.get(attempt.student).folder}-{attempt.assignment}-attempt-{number}.zip"
    return room.downloads.zipped(book.attempts.submission(attempt_id), name)


def _attempt(book: Gradebook, attempt_id: int) -> Attempt:
    attempt = book.attempts.find(attempt_id)
    if attempt is None:
        raise not_found()
    return attempt
