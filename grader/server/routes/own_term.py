"""A student's term so far, and what is new in it: as a page, and for `grade status`."""

from __future__ import annotations

from collections.abc import Collection

from fastapi import APIRouter, Request, Response

from grader.course import Assignment
from grader.gradebook import STATES
from grader.gradebook.database import now
from grader.gradebook.term_so_far import term_so_far
from grader.operations import Context, fingerprint
from grader.operations.news import note_seen
from grader.remote.protocol import OwnAssignment, OwnTerm
from grader.server.auth import STUDENTS_ONLY, Acting, Form, Student
from grader.server.classroom import Classroom, Room
from grader.server.pages import go_to, page
from grader.server.standing import OwnStanding
from grader.text import _, listed

api = APIRouter(prefix="/api", tags=["students"], dependencies=STUDENTS_ONLY)
pages = APIRouter(dependencies=STUDENTS_ONLY)


@pages.get("/assignments")
def term_page(request: Request, room: Room, student: Student) -> Response:
    rows = _standings(room, student)
    to_do = [row for row in rows if not row[1].is_closed]
    return page(
        request,
        "assignments.html",
        news=[row for row in rows if row[1].news],
        to_do=sorted(to_do, key=lambda row: (row[1].due is None, row[1].due)),
        closed=[row for row in rows if row[1].is_closed],
        term=term_so_far(room.book, student, now()),
        key_of=_key,
    )


@pages.post("/news/read")
def read_on_the_page(room: Room, context: Acting, form: Form) -> Response:
    _note_read(room, context, form.getlist("key"))
    return go_to("/assignments")


@api.get("/term")
def term(room: Room, student: Student) -> OwnTerm:
    """Your assignments, what is new in each, and how your total is reached."""
    steps = term_so_far(room.book, student, now()).steps
    return OwnTerm(
        [_summary(*row) for row in _standings(room, student)],
        [[each.assignment, str(each.name), each.figure, str(each.note)] for each in steps],
    )


@api.post("/news/read")
def read(room: Room, context: Acting, keys: list[str]) -> None:
    """Say that you have read the news of the assignments with these keys."""
    _note_read(room, context, keys)


def _standings(room: Classroom, student_id: str) -> list[tuple[Assignment, OwnStanding]]:
    return [(each, OwnStanding(room.book, each.id, student_id)) for each in room.opened()]


def _key(assignment: Assignment, standing: OwnStanding) -> str:
    return fingerprint([assignment.id, standing.sight])


def _note_read(room: Classroom, context: Context, keys: Collection[object]) -> None:
    """What has changed since the keys were given out stays new."""
    for assignment, standing in _standings(room, context.who):
        if _key(assignment, standing) in keys:
            note_seen(context, assignment.id, standing.sight)


def _summary(assignment: Assignment, standing: OwnStanding) -> OwnAssignment:
    shown = standing.shown
    has_score = shown.state not in ("missing", "ungraded", "excused", "error")
    state = _("some points are not shown yet") if shown.state == "hidden" else STATES[shown.state]
    return OwnAssignment(
        id=assignment.id,
        title=str(assignment.rubric.title),
        due=standing.due,
        score=shown.score if has_score else None,
        max_score=shown.max_score,
        state=str(listed([state, *(words for _tone, words in standing.labels)])),
        attempts_left=standing.attempts_left,
        team=standing.team,
        news=[str(each) for each in standing.news],
        key=_key(assignment, standing),
    )
