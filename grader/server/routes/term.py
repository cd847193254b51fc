"""The staff page for the term's rules."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.gradebook import Gradebook
from grader.gradebook.records import Category
from grader.gradebook.wording import term_warnings
from grader.operations import fingerprint
from grader.operations.context import require_unchanged
from grader.operations.rules import change_rules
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
        seen=fingerprint(_as_shown(room.book)),
        rows=[(rules.outline(id), rules.settings(id)) for id in room.course.ids],
        warnings=term_warnings(rules),
    )


@pages.post("")
def change(room: Room, context: Acting, form: Form) -> Response:
    """Assignments are placed first, as they know their categories by the names before."""
    why, rows = forms.text(form, "why"), _category_rows(form)
    with context.together() as as_one:
        require_unchanged(forms.text(form, "seen"), _as_shown(room.book))
        for id in room.course.ids:
            if f"category-of-{id}" in form:
                category = forms.text(form, f"category-of-{id}")
                weight = forms.number(form, f"weight-of-{id}")
                change_rules(as_one, id, category=category, weight=weight, why=why)
        change_term(
            as_one,
            categories=tuple(category for _was, category in rows),
            renamed={was: category.name for was, category in rows if was},
            drop_lowest=forms.count(form, "drop_lowest") or 0,
            late_days=forms.count(form, "late_days") or 0,
            why=why,
        )
    return go_to("/staff/term", saved="1")


def _as_shown(book: Gradebook) -> object:
    settings = map(book.rules.settings, book.rules.assignments())
    return book.rules.term(), [(each.category, each.weight) for each in settings]


def _category_rows(form: FormData) -> list[tuple[str, Category]]:
    """Each with the name that it had. Rows are numbered, and a blank one is no category."""
    rows = (field.removeprefix("name-") for field in form if field.startswith("name-"))
    return [
        (
            forms.text(form, f"was-{row}"),
            Category(
                forms.text(form, f"name-{row}"),
                forms.percent(form, f"weight-{row}") or 0,
                forms.count(form, f"drop-{row}") or 0,
            ),
        )
        for row in rows
        if forms.text(form, f"name-{row}") or forms.text(form, f"weight-{row}")
    ]
