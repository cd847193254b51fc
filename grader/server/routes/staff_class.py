"""Staff pages about the whole class: assignments, their rules, the class report and the queue."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import FormData

from grader.exports.packs import takes_reports
from grader.gradebook import Grade, Settings
from grader.gradebook.database import now
from grader.gradebook.times import time_zone
from grader.gradebook.wording import term_warnings
from grader.insights import render_class_report
from grader.lms import PLATFORMS
from grader.operations import Context, Permission, fingerprint
from grader.operations.rules import change_rules
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, STAFF_ONLY, Acting, Form
from grader.server.classroom import Chosen, Room
from grader.server.pages import PAGE_SIZE, go_to, listing, page, student_url
from grader.text import current_language

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)


@pages.get("")
def overview(request: Request, room: Room, context: Acting) -> Response:
    book = room.book
    dropped = set(book.roster.dropped())
    rows = [
        (book.rules.outline(id), book.rules.settings(id), len(book.attempts.authors(id) - dropped))
        for id in room.course.ids
    ]
    enrolled = sum(student.on_roster for student in book.roster.students())
    return page(
        request,
        "staff.html",
        rows=rows,
        unconfirmed=[grade for id in room.course.ids for grade in _unconfirmed(context, id)],
        enrolled=enrolled,
        opened=book.rules.opened(now()),
        warnings=term_warnings(book.rules),
        queue=room.queue.snapshot(),
    )


@pages.get("/assignments/{assignment_id}")
def assignment_page(
    request: Request, context: Acting, assignment: Chosen, q: str = "", p: int = 1
) -> Response:
    book = context.book
    students = [e for e in book.roster.people() if not e.dropped and context.may_see(e.id)]
    found = listing(students, q, p)
    settings = book.rules.settings(assignment.id)
    return page(
        request,
        "staff_assignment.html",
        outline=book.rules.outline(assignment.id),
        settings=settings,
        term=book.rules.term(),
        seen=fingerprint(settings),
        unconfirmed=_unconfirmed(context, assignment.id),
        platforms=PLATFORMS.values(),
        report_platforms=takes_reports(book, assignment.id),
        found=found,
        grades=book.grades_of(assignment.id, found.students) if found.students else [],
    )


@pages.post("/assignments/{assignment_id}/settings", dependencies=INSTRUCTORS_ONLY)
def change_settings(context: Acting, assignment: Chosen, form: Form) -> Response:
    typed = _rules(form, context.book.rules.settings(assignment.id))
    change_rules(context, assignment.id, reopen="reopen" in form, **forms.grounds(form), **typed)
    return go_to(f"/staff/assignments/{assignment.id}", saved="1")


@pages.get("/assignments/{assignment_id}/report", dependencies=INSTRUCTORS_ONLY)
def class_report(room: Room, assignment: Chosen) -> Response:
    html = render_class_report(
        room.book,
        assignment,
        current_language.get(),
        link=lambda grade: (
            f"/staff/attempts/{grade.counted.attempt.id}/report"
            if grade.counted and grade.counted.state != "ungraded"
            else student_url(grade.student.id, assignment.id)
        ),
        back=f"/staff/assignments/{assignment.id}",
    )
    return HTMLResponse(html)


@pages.get("/queue", dependencies=INSTRUCTORS_ONLY)
def queue_page(request: Request, room: Room) -> Response:
    ungraded = room.book.attempts.queue(with_errors=True)
    stuck = [
        attempt
        for attempt in ungraded
        if attempt.assignment in room.course.ids and not room.queue.holds(attempt.id)
    ]
    return page(request, "queue.html", queue=room.queue.snapshot(), stuck=stuck, most=PAGE_SIZE)


@pages.post("/queue/retry", dependencies=INSTRUCTORS_ONLY)
def retry(room: Room, _form: Form) -> Response:
    room.queue.refill()
    return go_to("/staff/queue")


def _unconfirmed(context: Context, assignment_id: str) -> list[Grade]:
    """Only an instructor can settle them."""
    manages = Permission.MANAGE in context.permissions
    return context.book.unconfirmed(assignment_id) if manages else []


def _rules(form: FormData, old: Settings) -> dict[str, Any]:
    typed_zone = forms.text(form, "zone")
    has_times = forms.text(form, "due") or forms.text(form, "opens")
    zone = time_zone(typed_zone).key if typed_zone or has_times else old.zone
    cap = forms.percent(form, "late_cap")
    return {
        "due": forms.deadline(form, zone, old.due),
        "opens": forms.opening(form, zone, old.opens),
        "zone": zone,
        "weight": forms.number(form, "weight"),
        "category": forms.text(form, "category"),
        "optional": {"yes": True, "no": False}.get(forms.text(form, "optional"), old.optional),
        "extra_credit": forms.percent(form, "extra_credit") or 0,
        "late_day_limit": forms.count(form, "late_day_limit"),
        "late_percent": forms.percent(form, "late_percent") or 0,
        "late_cap": 100 if cap is None else cap,
        "counts": forms.text(form, "counts"),
        "attempt_limit": forms.count(form, "attempt_limit"),
        "released": "released" in form,
    }
