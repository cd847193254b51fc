"""The course's prose: its lesson, and the handout as staff preview it."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from grader.authoring.starter import handout_file
from grader.course import Assignment, Variant
from grader.lesson.handout import render_handout
from grader.lesson.page import SCRIPT_SOURCE, lesson_values
from grader.server.auth import STAFF_ONLY, Acting
from grader.server.classroom import Chosen, Room
from grader.server.pages import LESSON, page
from grader.server.refusal import not_found
from grader.text import current_language

pages = APIRouter()


def handout_html(assignment: Assignment, variant: Variant | None) -> Markup:
    """Empty if the assignment has none."""
    text = handout_file(assignment, current_language.get(), LESSON, variant)
    return render_handout(text.decode("utf-8-sig"), assignment.folder)


@pages.get(LESSON)
def lesson(request: Request, room: Room, _context: Acting) -> Response:
    if not room.course.lesson:
        raise not_found()
    values = lesson_values(room.course, current_language.get())
    return page(request, "site_lesson.html", script_source=SCRIPT_SOURCE, **values)


@pages.get("/staff/assignments/{assignment_id}/handout", dependencies=STAFF_ONLY)
def handout(request: Request, assignment: Chosen) -> Response:
    html = handout_html(assignment, None)
    return page(request, "staff_handout.html", assignment=assignment, handout=html)
