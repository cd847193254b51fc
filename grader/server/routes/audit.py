"""The audit record as a page."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from grader.gradebook.audit_wording import describe
from grader.server.auth import INSTRUCTORS_ONLY
from grader.server.classroom import Room
from grader.server.pages import PAGE_SIZE, page

pages = APIRouter(prefix="/staff", dependencies=INSTRUCTORS_ONLY)


@pages.get("/audit")
def audit_page(
    request: Request,
    room: Room,
    assignment: str = "",
    student: str = "",
    class_wide: bool = False,
    before: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Response:
    book = room.book
    entries = book.audit.latest(
        PAGE_SIZE + 1, before, assignment=assignment, student=student.strip(), class_wide=class_wide
    )
    return page(
        request,
        "staff_audit.html",
        audit=[(entry, describe(book, entry)) for entry in entries[:PAGE_SIZE]],
        older=entries[PAGE_SIZE - 1].id if len(entries) > PAGE_SIZE else None,
        zone=book.rules.zone(),
    )
