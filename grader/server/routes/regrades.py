"""The staff page on which stored work is graded again, and the outcome applied or discarded."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response

from grader.operations import fingerprint, regrades
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, Acting, Form
from grader.server.classroom import Chosen, Room
from grader.server.pages import go_to, page

pages = APIRouter(
    prefix="/staff/assignments/{assignment_id}/regrade", dependencies=INSTRUCTORS_ONLY
)


@pages.get("")
def regrade_page(request: Request, room: Room, assignment: Chosen) -> Response:
    book = room.book
    progress = book.regrades.progress(assignment.id)
    changes = regrades.preview_regrade(book, assignment.id) if progress.is_ready else []
    return page(
        request,
        "staff_regrade.html",
        outline=book.rules.outline(assignment.id),
        is_held=book.versions.held(assignment.id) is not None,
        has_work=bool(book.attempts.authors(assignment.id)),
        progress=progress,
        fault=room.queue.snapshot().faults.get(assignment.id),
        changes=changes,
        seen=fingerprint(changes),
    )


@pages.post("")
def ask(room: Room, context: Acting, assignment: Chosen, form: Form) -> Response:
    regrades.ask_for_regrade(context, assignment, why=forms.text(form, "why"))
    room.queue.refill()
    return go_to(f"/staff/assignments/{assignment.id}/regrade")


@pages.post("/apply")
def apply(room: Room, context: Acting, assignment: Chosen, form: Form) -> Response:
    regrades.apply_regrade(context, assignment.id, **forms.grounds(form))
    room.queue.refill()  # with work on which the grader failed
    return go_to(f"/staff/assignments/{assignment.id}", saved="1")


@pages.post("/discard")
def discard(context: Acting, assignment: Chosen, form: Form) -> Response:
    regrades.discard_regrade(context, assignment.id, forms.text(form, "why"))
    return go_to(f"/staff/assignments/{assignment.id}")
