"""Staff pages about the whole class: assignments, their rules, the class report and the queue."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.exports.packs import takes_reports
from grader.gradebook import STATES, Grade, Gradebook, Settings
from grader.gradebook.database import now
from grader.gradebook.times import time_zone
from grader.gradebook.wording import term_warnings
from grader.insights.page import class_report_values
from grader.lms import PLATFORMS
from grader.operations import Context, Permission, fingerprint
from grader.operations.lti_overview import needs_attention
from grader.operations.rules import change_rules
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, STAFF_ONLY, Acting, Form
from grader.server.classroom import Chosen, Room
from grader.server.pages import PAGE_SIZE, go_to, listing, page, student_url
from grader.text import Text, _

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)

_FILTERS: dict[str, tuple[Text, Callable[[Grade], object]]] = {
    "missing": (STATES["missing"], lambda grade: grade.state == "missing" and grade.is_expected),
    "late": (_("late"), lambda grade: grade.counted and grade.counted.days_late),
    "extended": (_("extended"), lambda grade: grade.due != grade.terms.settings.due),
    "overridden": (_("overridden"), lambda grade: len(grade.overrides) > len(grade.lapsed)),
    "excused": (STATES["excused"], lambda grade: grade.state == "excused"),
    "unsettled": (_("not final"), lambda grade: grade.state not in ("final", "missing", "excused")),
}


@pages.get("")
def overview(request: Request, room: Room, context: Acting) -> Response:
    book = room.book
    theirs = [each for each in book.roster.people() if context.may_see(each.id)]
    counted = {each.id for each in theirs if not each.dropped}
    rows = [
        (book.rules.outline(id), book.rules.settings(id), len(_handed_in(book, id) & counted))
        for id in room.course.ids
    ]
    enrolled = sum(student.on_roster for student in theirs)
    return page(
        request,
        "staff.html",
        lms_failures=needs_attention(room.book),
        rows=rows,
        unconfirmed=[grade for id in room.course.ids for grade in _unconfirmed(context, id)],
        enrolled=enrolled,
        regrades={id: _regrade_notice(book, id) for id in room.course.ids},
        at=now(),
        warnings=term_warnings(book.rules),
        queue=room.queue.snapshot(),
    )


@pages.get("/assignments/{assignment_id}")
def assignment_page(
    request: Request, context: Acting, assignment: Chosen, q: str = "", only: str = "", p: int = 1
) -> Response:
    book = context.book
    students = [e for e in book.roster.people() if not e.dropped and context.may_see(e.id)]
    if only in _FILTERS:
        matching = {
            each.student.id for each in book.grades(assignment.id) if _FILTERS[only][1](each)
        }
        students = [each for each in students if each.id in matching]
    found = listing(students, q, p)
    settings = book.rules.settings(assignment.id)
    return page(
        request,
        "staff_assignment.html",
        outline=book.rules.outline(assignment.id),
        settings=settings,
        term=book.rules.term(),
        regrade=_regrade_notice(book, assignment.id),
        seen=fingerprint(settings),
        unconfirmed=_unconfirmed(context, assignment.id),
        platforms=PLATFORMS.values(),
        report_platforms=takes_reports(book, assignment.id),
        found=found,
        filters=_FILTERS,
        grades=book.grades_of(assignment.id, found.students) if found.students else [],
    )


@pages.post("/assignments/{assignment_id}/settings", dependencies=INSTRUCTORS_ONLY)
def change_settings(context: Acting, assignment: Chosen, form: Form) -> Response:
    typed = _rules(form, context.book.rules.settings(assignment.id))
    change_rules(context, assignment.id, reopen="reopen" in form, **forms.grounds(form), **typed)
    return go_to(f"/staff/assignments/{assignment.id}", saved="1")


@pages.get("/assignments/{assignment_id}/report", dependencies=INSTRUCTORS_ONLY)
def class_report(request: Request, room: Room, assignment: Chosen) -> Response:
    values = class_report_values(
        room.book,
        assignment,
        link=lambda grade: (
            f"/staff/attempts/{grade.counted.attempt.id}/report"
            if grade.counted and grade.counted.state != "ungraded"
            else student_url(grade.student.id, assignment.id)
        ),
        on_server=lambda grade: (
            student_url(grade.student.id, assignment.id),
            f"/staff/attempts/{grade.counted.attempt.id}/code" if grade.counted else None,
        ),
    )
    return page(request, "site_class_report.html", **values)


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


def _handed_in(book: Gradebook, assignment_id: str) -> set[str]:
    authors = book.attempts.authors(assignment_id)
    teams = [team for team in book.teams.all(assignment_id) if team.id in authors]
    return authors.union(*(team.members for team in teams)) - {team.id for team in teams}


def _regrade_notice(book: Gradebook, assignment_id: str) -> Text | None:
    if book.regrades.progress(assignment_id).asked:
        return _("A regrade waits for your decision.")
    if (held := book.versions.held(assignment_id)) is None:
        return None
    if held.shape != book.rules.outline(assignment_id).shape:
        return _("The rubric has changed. Grades stay, but new work has none until you regrade.")
    return _("Graded with an earlier version of the course.")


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
        "own_numbers": "own_numbers" in form,
        "released": "released" in form,
    }
