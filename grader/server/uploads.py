"""From a request's files to an upload, and from what was handed in to its receipt."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import IO, Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from grader.course import Assignment
from grader.errors import UserError
from grader.gradebook import Attempt
from grader.intake import Submission, bounds, submission_from_files
from grader.operations.hand_in import HandedIn
from grader.remote.protocol import Receipt
from grader.server.auth import Student, form_of_size
from grader.server.classroom import Chosen, Classroom, Room
from grader.server.refusal import not_found
from grader.server.standing import OwnStanding
from grader.text import _

_WholeForm = Annotated[FormData, Depends(form_of_size(0, bounds.MAX_FILES))]


async def _admit_upload(request: Request, room: Room, student: Student, assignment: Chosen) -> None:
    room.uploads.spend(student)
    request.state.body_limit = assignment.file_rules.upload_bytes


async def _in_turn(room: Room, form: _WholeForm) -> AsyncIterator[FormData]:
    async with room.queue.right_of_way.turn():
        yield form


UploadRate = Depends(_admit_upload)
UploadForm = Annotated[FormData, Depends(_in_turn, scope="function")]


def uploaded(form: FormData, assignment: Assignment) -> Submission:
    files: dict[str, IO[bytes]] = {}
    for upload in form.getlist("files"):
        if isinstance(upload, UploadFile) and upload.filename:
            if upload.filename in files:
                raise UserError(_("Two files are called `{name}`.", name=upload.filename))
            files[upload.filename] = upload.file
    return submission_from_files(files, assignment.file_rules)


def enqueue(room: Classroom, handed_in: HandedIn) -> Receipt:
    attempt = handed_in.attempt
    standing = OwnStanding(room.book, attempt.assignment, attempt.student)
    if not standing.is_graded(attempt):  # a repeat may get here before the first upload does
        room.queue.add(attempt)
    return standing.receipt(attempt, room.queue, handed_in)


def own_attempt(room: Classroom, student_id: str, attempt_id: int) -> tuple[Attempt, OwnStanding]:
    attempt = room.book.attempts.find(attempt_id)
    if not attempt or attempt.assignment not in room.course.ids:
        raise not_found()
    if attempt.student not in (student_id, room.book.teams.owner(attempt.assignment, student_id)):
        raise not_found()
    return attempt, OwnStanding(room.book, attempt.assignment, student_id)


def own_receipt(room: Classroom, student_id: str, attempt_id: int) -> tuple[Receipt, OwnStanding]:
    attempt, standing = own_attempt(room, student_id, attempt_id)
    receipt = standing.receipt(attempt, room.queue)
    if receipt.stage == "graded" and not standing.is_graded(attempt):  # only since it was read
        attempt, standing = own_attempt(room, student_id, attempt_id)
        receipt = standing.receipt(attempt, room.queue)
    return receipt, standing
