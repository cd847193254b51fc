"""A student's JSON routes, which `grade submit` uses."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Header, Request
from fastapi.responses import JSONResponse

from grader.disclosure import to_json
from grader.gradebook import View
from grader.operations.hand_in import ConfirmLate, KeyReused, hand_in
from grader.remote.protocol import DrawnResult, Receipt
from grader.server.auth import STUDENTS_ONLY, Acting, Student
from grader.server.classroom import Chosen, Room, RowId
from grader.server.refusal import Refusal
from grader.server.standing import OwnStanding
from grader.server.uploads import (
    UploadForm,
    UploadRate,
    enqueue,
    own_attempt,
    own_receipt,
    uploaded,
)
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
    standing = OwnStanding(room.book, assignment.id, student)
    closed = standing.why_closed
    return Progress(
        assignment.id,
        standing.due,
        standing.attempts_left,
        str(closed) if closed else None,
        standing.counts,
        [standing.receipt(attempt, room.queue) for attempt in standing.attempts],
    )


@api.post(
    "/assignments/{assignment_id}/attempts",
    status_code=HTTPStatus.ACCEPTED,
    dependencies=[UploadRate],
    response_model=Receipt,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": _FORM}}},
)
def upload(
    request: Request,
    room: Room,
    context: Acting,
    assignment: Chosen,
    form: UploadForm,
    idempotency_key: Annotated[str, Header()] = "",
    late: bool = False,
) -> Receipt | JSONResponse:
    """Hand in files, or a zip. Parts of the assignment that they lack are kept from before.

    A retry with the same `Idempotency-Key` counts once. An upload that would replace work with a
    smaller late penalty gets a 409, whose `late` says what it costs, unless `late` is true.
    """
    arrived = request.state.arrived  # time spent waiting in the server makes nobody late
    try:
        handed_in = hand_in(
            context,
            assignment,
            uploaded(form, assignment),
            arrived,
            key=idempotency_key,
            accept_late=late,
        )
    except KeyReused as error:
        raise Refusal(HTTPStatus.CONFLICT, error.message) from None
    except ConfirmLate as question:
        message = _(
            "{cost} Nothing was handed in. To hand it in late, upload it in a browser, use "
            "`grade submit --late` (upgrade `grade` if it has no such option), or add `?late=true` "
            "to the request.",
            cost=question.message,
        )
        return JSONResponse({"error": str(message), "late": str(question)}, HTTPStatus.CONFLICT)
    return enqueue(room, handed_in)


@api.get("/attempts/{attempt_id}")
def receipt(room: Room, student: Student, attempt_id: RowId) -> Receipt:
    """An attempt's receipt, and its place in the queue."""
    return own_receipt(room, student, attempt_id)[0]


@api.get("/attempts/{attempt_id}/result")
def result(room: Room, student: Student, attempt_id: RowId) -> dict[str, Any]:
    """The content of `result.json`."""
    _attempt, standing = own_attempt(room, student, attempt_id)
    return to_json(_graded(standing, attempt_id).result, standing.audience, current_language.get())


@api.get("/attempts/{attempt_id}/feedback")
def feedback(room: Room, student: Student, attempt_id: RowId) -> DrawnResult:
    """The result with its drawings, in every language."""
    view = _graded(own_attempt(room, student, attempt_id)[1], attempt_id)
    remarks = [remark.in_every_language() for remark in view.remarks]
    return DrawnResult(msgspec.json.decode(view.result.dump()), remarks, view.student)


def _graded(standing: OwnStanding, attempt_id: int) -> View:
    view = standing.view(attempt_id)
    if view is None:
        raise Refusal(HTTPStatus.CONFLICT, _("This attempt is not graded yet."))
    return view
