"""Rendering the server's pages, and their addresses."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from grader.disclosure import Audience
from grader.gradebook import STATES, Attempt, Student, View, show_time
from grader.gradebook.times import calendar_time
from grader.insights.page import TEMPLATES as CLASS_TEMPLATES
from grader.lesson import lesson_links
from grader.lesson.page import TEMPLATES as LESSON_TEMPLATES
from grader.operations import Context, Permission
from grader.operations.requests import waiting_for
from grader.remote.wording import request_outcome, time_left
from grader.reports.links import NO_LESSON
from grader.reports.page import report_values
from grader.reports.templates import environment
from grader.server.auth import form_secret
from grader.server.forms import time_field
from grader.server.middleware import CONTENT_POLICY, policy_header
from grader.server.refusal import not_found
from grader.text import current_language

_TEMPLATES = Path(__file__).parent / "templates"
PAGE_SIZE = 100
LESSON = "/lesson"


def render(template: str, **values: object) -> str:
    pages = environment(current_language.get(), _TEMPLATES, LESSON_TEMPLATES, CLASS_TEMPLATES)
    return pages.get_template(template).render(values)


def page(
    request: Request, template: str, status: int = HTTPStatus.OK, **values: object
) -> HTMLResponse:
    """A `script_source` among the values allows one more script than the server's own files."""
    query = dict(request.query_params)
    scripts = f"script-src {values.get('script_source', '')}".strip()
    policy = CONTENT_POLICY.replace("script-src", scripts)
    html = render(
        template,
        course=request.app.state.room.course,
        person=getattr(request.state, "person", None),
        manages=Permission.MANAGE in getattr(request.state, "permissions", Permission(0)),
        csrf=form_secret(request),
        nonce=secrets.token_hex(16),  # tells a form that is sent twice from a new one
        content_policy=policy,
        frame="layout.html",  # for reports and the lesson, which otherwise stand alone
        server_url=server_url(request),
        path=request.scope["path"],
        can_reload=request.method == "GET",
        query=query,
        with_query=lambda **changes: "?" + urlencode(query | changes),
        student_url=student_url,
        show_time=show_time,
        calendar_time=calendar_time,
        time_left=time_left,
        time_field=time_field,
        STATES=STATES,
        request_outcome=request_outcome,
        requests_waiting=_requests_waiting(request) if status == HTTPStatus.OK else 0,
        **values,
    )
    return HTMLResponse(html, status, policy_header(policy))


def server_url(request: Request) -> str:
    return str(request.base_url).rstrip("/")


def _requests_waiting(request: Request) -> int:
    person = getattr(request.state, "person", None)
    if person is None or person.kind != "staff":
        return 0
    return len(waiting_for(Context.of(request.app.state.room.book, person)))


def report_page(
    request: Request, attempt: Attempt, view: View | None, audience: Audience
) -> HTMLResponse:
    if view is None:
        raise not_found()
    course, links = request.app.state.room.course, NO_LESSON
    if attempt.assignment in course.ids:
        links = lesson_links(course.assignment(attempt.assignment), LESSON)
    values = report_values(view.result, audience, view.student, view.remarks, links)
    return page(request, "site_report.html", attempt=attempt, **values)


def go_to(address: str, **query: str) -> RedirectResponse:
    if query:
        address += ("&" if "?" in address else "?") + urlencode(query)
    return RedirectResponse(address, HTTPStatus.SEE_OTHER)


def student_url(student_id: str, assignment_id: str = "") -> str:
    """The id goes in the query, because it may hold any character."""
    within = f"/assignments/{assignment_id}" if assignment_id else ""
    return f"/staff{within}/student?{urlencode({'id': student_id})}"


@dataclass(frozen=True)
class Listing:
    """One page of the students who match a search."""

    students: list[Student]
    number: int
    pages: int
    matches: int


def listing(students: list[Student], search: str, number: int) -> Listing:
    words = search.casefold().split()
    found = [
        each
        for each in students
        if all(w in f"{each.id} {each.name} {each.email} {each.section}".casefold() for w in words)
    ]
    pages = max(1, math.ceil(len(found) / PAGE_SIZE))
    number = min(max(number, 1), pages)
    return Listing(found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, pages, len(found))
