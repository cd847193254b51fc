"""The staff page for the term's rules."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response

from grader.gradebook.records import Category
from grader.gradebook.wording import term_warnings
from grader.operations import fingerprint
from grader.operations.term import change_term
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, Acting, Form
from grader.server.classroom import Room
from grader.server.pages import go_to, page

pages = APIRouter(prefix="/staff/term", dependencies=INSTRUCTORS_ONLY)


@pages.get("")
def term_page(request: Request, room: Room) -> Response:
    rules = room.book.rules
    return page(
        request,
        "staff_term.html",
        term=rules.term(),
        seen=fingerprint(rules.term()),
        rows=[(rules.outline(id), rules.settings(id)) for id in room.course.ids],
        warnings=term_warnings(rules),
    )


@pages.post("")
def change(context: Acting, form: Form) -> Response:
    """Rows are numbered. One whose name is blank is no category."""
    rows = (field.removeprefix("name-") for field in form if field.startswith("name-"))
    categories = tuple(
        Category(
            forms.text(form, f"name-{row}"),
            forms.percent(form, f"weight-{row}") or 0,
            forms.count(form, f"drop-{row}") or 0,
        )
        for row in rows
        if forms.text(form, f"name-{row}") or forms.text(form, f"weight-{row}")
    )
    change_term(
        context,
        categories=categories,
        drop_lowest=forms.count(form, "drop_lowest") or 0,
        late_days=forms.count(form, "late_days") or 0,
        **forms.grounds(form),
    )
    return go_to("/staff/term", saved="1")
