"""A student's JSON routes, which `grade submit` uses."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Header, Request

from grader.disclosure import to_json
from grader.gradebook import View
from grader.remote.protocol import Feedback, Receipt
from grader.server.auth import STUDENTS_ONLY, Student
from grader.server.classroom import Chosen, Room, RowId
from grader.server.refusal import Refusal
from grader.server.standing import Standing
from grader.server.uploads import UploadForm, UploadRate, accept, own_attempt
from grader.text import _, current_language

api = APIRouter(prefix="/api", tags=["students"], dependencies=STUDENTS_ONLY)

_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"schema": {"type": "object", "required": ["files"], "properties": {"files": _FILES}}}


@dataclass(frozen=True)
class Progress:
    """`closed` says why no upload is taken. `counts` is an attempt's id."""

    assignment: str
    due: datetime | None
    attempts_left: int | None
    closed: str | None
    counts: int | None
    attempts: list[Receipt]


@api.get("/assignments/{assignment_id}")
def progress(room: Room, student: Student, assignment: Chosen) -> Progress:
    """Your deadline and attempts."""
    standing = Standing(room.book, assignment.id, student)
    closed, counted = standing.why_closed, standing.shown.counted
    return Progress(
        assignment.id,
        standing.due,
        standing.attempts_left,
        str(closed) if closed else None,
        counted.attempt.id if counted else None,
        [standing.receipt(attempt, room.queue) for attempt in standing.attempts],
    )


@api.post(
    "/assignments/{assignment_id}/attempts",
    status_code=HTTPStatus.ACCEPTED,
    dependencies=[UploadRate],
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": _FORM}}},
)
def upload(
    request: Request,
    room: Room,
    student: Student,
    assignment: Chosen,
    form: UploadForm,
    idempotency_key: Annotated[str, Header()] = "",
) -> Receipt:
    """Hand in files, or one zip. A retry with the same `Idempotency-Key` counts once."""
    return accept(room, request, student, assignment.id, form, idempotency_key)


@api.get("/attempts/{attempt_id}")
def receipt(room: Room, student: Student, attempt_id: RowId) -> Receipt:
    """An attempt's receipt, and its place in the queue."""
    attempt, standing = own_attempt(room, student, attempt_id)
    return standing.receipt(attempt, room.queue)


@api.get("/attempts/{attempt_id}/result")
def result(room: Room, student: Student, attempt_id: RowId) -> dict[str, Any]:
    """The content of `result.json`."""
    _attempt, standing = own_attempt(room, student, attempt_id)
    return to_json(_graded(standing, attempt_id).result, standing.audience, current_language.get())


@api.get("/attempts/{attempt_id}/feedback")
def feedback(room: Room, student: Student, attempt_id: RowId) -> Feedback:
    """The result with its drawings, in every language."""
    view = _graded(own_attempt(room, student, attempt_id)[1], attempt_id)
    remarks = [remark.in_every_language() for remark in view.remarks]
    return Feedback(msgspec.json.decode(view.result.dump()), remarks, view.student)


def _graded(standing: Standing, attempt_id: int) -> View:
    view = standing.view(attempt_id)
    if view is None:
        raise Refusal(HTTPStatus.CONFLICT, _("This attempt is not graded yet."))
    return view
