"""From an upload to a stored attempt and its receipt."""

from __future__ import annotations

from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from grader.course import Assignment
from grader.errors import UserError
from grader.gradebook import Attempt
from grader.intake import Submission, bounds, submission_from_files
from grader.intake.names import is_work
from grader.remote.protocol import Receipt
from grader.server.auth import Student, form_of_size
from grader.server.classroom import Classroom, Room
from grader.server.refusal import Refusal, not_found
from grader.server.standing import SOURCE, Standing
from grader.text import _, current_language, listed

MAX_UPLOAD_BYTES = bounds.MAX_TOTAL_BYTES + bounds.MB  # the files, and the form around them
_MAX_KEY_LENGTH = 200


async def _count_upload(room: Room, student: Student) -> None:
    room.uploads.spend(student)


UploadRate = Depends(_count_upload)
UploadForm = Annotated[FormData, Depends(form_of_size(MAX_UPLOAD_BYTES, bounds.MAX_FILES))]


def accept(
    room: Classroom, request: Request, student_id: str, assignment_id: str, form: FormData, key: str
) -> Receipt:
    """It returns only when the attempt is on disk."""
    if len(key) > _MAX_KEY_LENGTH:
        raise UserError(_("The upload's key is too long."))
    book, submission = room.book, _submission(form)
    _require_work(room.course.assignment(assignment_id), submission)
    arrived = request.state.arrived  # time spent waiting in the server makes nobody late
    # One transaction covers the count and the insert, so that uploads cannot race past a limit.
    with book.transaction():
        standing = Standing(book, assignment_id, student_id, arrived)
        attempt = book.attempts.by_request(assignment_id, student_id, key) if key else None
        if attempt and attempt.hash != submission.hash:
            message = _("This upload's key was already used for other files.")
            raise Refusal(HTTPStatus.CONFLICT, message)
        attempt = attempt or _unchanged(standing, submission)
        repeated = attempt is not None
        if attempt is None:
            if reason := standing.why_closed:
                raise Refusal(HTTPStatus.FORBIDDEN, reason)
            attempt = book.attempts.add(
                assignment_id,
                student_id,
                submission,
                source=SOURCE,
                submitted_at=arrived,
                language=current_language.get(),
                request_key=key or None,
            )
    if not standing.is_graded(attempt):  # a repeat may get here before the first upload does
        room.queue.add(attempt)
    return Standing(book, assignment_id, student_id).receipt(attempt, room.queue, repeated)


def own_attempt(room: Classroom, student_id: str, attempt_id: int) -> tuple[Attempt, Standing]:
    attempt = room.book.attempts.find(attempt_id)
    if not attempt or attempt.student != student_id or attempt.assignment not in room.course.ids:
        raise not_found()
    return attempt, Standing(room.book, attempt.assignment, student_id)


def _unchanged(standing: Standing, submission: Submission) -> Attempt | None:
    for last in standing.attempts[-1:]:
        if (last.hash, last.source) == (submission.hash, SOURCE):
            return None if standing.grader_failed(last) else last
    return None


def _require_work(assignment: Assignment, submission: Submission) -> None:
    """The wrong file, chosen by a slip, must not use an attempt and replace a grade with 0."""
    reviewed = [item.review.file for item in assignment.rubric.items if item.review]
    expected = sorted({*assignment.starter("en"), *reviewed})
    own_kinds = tuple(PurePosixPath(name).suffix.lower() for name in expected if not is_work(name))
    if not any(
        content and (is_work(name) or name.lower().endswith(own_kinds))
        for name, content in submission.files.items()
    ):
        message = _(
            "There is nothing to grade in this upload, so it was not handed in. Expected: {files}.",
            files=listed(expected or ["solution.py"]),
        )
        raise UserError(message)


def _submission(form: FormData) -> Submission:
    files: dict[str, bytes] = {}
    for upload in form.getlist("files"):
        if isinstance(upload, UploadFile) and upload.filename:
            if upload.filename in files:
                raise UserError(_("Two files are called `{name}`.", name=upload.filename))
            files[upload.filename] = upload.file.read()
    return submission_from_files(files)
