"""A student hands in: the upload is merged with the attempt before, and stored as the next."""

from __future__ import annotations

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from grader.course import Assignment
from grader.errors import UserError
from grader.gradebook import Attempt, Grade, Gradebook, show_time
from grader.gradebook.records import UPLOAD
from grader.intake import Submission
from grader.intake.merging import Contents, Merged, NoWorkError, merge
from grader.operations.context import Context, NotPermitted, Permission
from grader.operations.own_numbers import require_own_numbers
from grader.result import total
from grader.text import _, current_language

_MAX_KEY_LENGTH = 200


class KeyReused(UserError):
    """An upload came with the key of another."""


class ConfirmLate(UserError):
    """The upload would replace work with a smaller penalty. The message says what it costs."""


@dataclass(frozen=True)
class HandedIn:
    """If it is `repeated`, the work was there already and no attempt was used."""

    attempt: Attempt
    contents: Contents
    repeated: bool


def hand_in(
    context: Context,
    assignment: Assignment,
    upload: Submission,
    arrived: datetime,
    *,
    key: str = "",
    accept_late: bool = False,
) -> HandedIn:
    """It returns only when the attempt is on disk. An upload with the same `key` counts once."""
    if len(key) > _MAX_KEY_LENGTH:
        raise UserError(_("The upload's key is too long."))
    book, place = context.book, (assignment.id, context.who)

    @cache
    def merged_with(before: int | None) -> Merged:
        return merge(assignment, upload, book.attempts.submission(before) if before else None)

    with suppress(NoWorkError):  # ahead of the transaction, so that the class does not wait for it
        merged_with(_last_readable(book.grade(*place)))
    # One transaction, so that two uploads can neither pass a limit nor lose each other's parts.
    with context.change(Permission.HAND_IN) as stale:
        if first := _repeat(book, *place, key):
            if first.contents.upload_hash != upload.hash:
                raise KeyReused(_("This upload's key was already used for other files."))
            return first
        grade = book.grade(*place)
        merged = merged_with(_last_readable(grade))
        if _goes_back(grade, upload, merged.submission, arrived):
            left_out = sorted(merged.contents.kept + merged.contents.removed)
            merged = Merged(upload, Contents(upload.hash, list(upload.files), removed=left_out))
        attempt = _unchanged(book, grade, merged.submission)
        repeated = attempt is not None
        if attempt is None:
            _require_open(grade, arrived)
            require_own_numbers(book, assignment, grade, merged.submission, _last_readable(grade))
            if not accept_late:
                _ask_if_it_costs(grade, merged.submission, arrived)
            # Uploads that arrive together may be stored out of turn, and the last holds both.
            times = [each.attempt.submitted_at or arrived for each in grade.standings]
            attempt = book.attempts.add(
                *place,
                merged.submission,
                source=UPLOAD,
                submitted_at=max([arrived, *times]),
                language=current_language.get(),
            )
            book.teams.share(attempt)
            attempt = book.attempts.find(attempt.id) or attempt
            book.uploads.discard_held(*place)
            stale.add(*place)
        book.uploads.add(attempt.id, merged.contents, key)
        return HandedIn(attempt, merged.contents, repeated)


def hold(context: Context, assignment: Assignment, upload: Submission, arrived: datetime) -> str:
    """Keep an upload while its student is asked about it. Returns the key for `confirm`."""
    key = secrets.token_hex(16)
    with context.change(Permission.HAND_IN):
        context.book.uploads.hold(assignment.id, context.who, key, upload, arrived)
    return key


def confirm(context: Context, assignment: Assignment, key: str, at: datetime) -> HandedIn:
    """Hand in a held upload. It is dated when it arrived, so it costs what the student was told."""
    book, place = context.book, (assignment.id, context.who)
    context.require(Permission.HAND_IN)
    with book.db.snapshot():
        first, held = _repeat(book, *place, key), book.uploads.held(*place, key)
        grade = book.grade(*place)
    if first:
        return first
    if held is None:
        raise UserError(
            _("You have uploaded other files since. To hand these in, upload them again.")
        )
    _require_open(grade, at)
    return hand_in(context, assignment, *held, key=key, accept_late=True)


def _repeat(book: Gradebook, assignment_id: str, student_id: str, key: str) -> HandedIn | None:
    found = book.uploads.by_key(assignment_id, student_id, key)
    attempt = found and book.attempts.find(found[0])
    return HandedIn(attempt, found[1], repeated=True) if found and attempt else None


def _last_readable(grade: Grade) -> int | None:
    """The id of the attempt whose parts the next one keeps. It may be the student's team's."""
    attempts = (each.attempt for each in reversed(grade.standings))
    return next((attempt.id for attempt in attempts if attempt.problem is None), None)


def _unchanged(book: Gradebook, grade: Grade, work: Submission) -> Attempt | None:
    """The last attempt, if it is this very work and the grader did not fail on it."""
    last = grade.standings[-1].attempt if grade.standings else None
    if last is None or (last.hash, last.source) != (work.hash, UPLOAD):
        return None
    scores = book.results.scores(last.assignment, last.student, last.student).get(last.id, [])
    return None if any(item.status == "error" for item in scores) else last


def _require_open(grade: Grade, at: datetime) -> None:
    if grade.student.dropped:  # while their upload was on its way
        raise NotPermitted(_("You may not do this."))
    if reason := grade.why_closed(at):
        raise NotPermitted(reason)


def _percent(grade: Grade, attempt: Attempt) -> float:
    return grade.terms.late_percent(attempt.submitted_at) if attempt.submitted_at else 0


def _cost(grade: Grade, work: Submission, arrived: datetime) -> float:
    """The late penalty, in percent. The same files are never made later."""
    same = [each.attempt for each in grade.standings if each.attempt.hash == work.hash]
    return min([grade.terms.late_percent(arrived), *(_percent(grade, each) for each in same)])


def _goes_back(grade: Grade, upload: Submission, merged: Submission, arrived: datetime) -> bool:
    """Whether it is all of an earlier attempt, which parts that were added since would delay."""
    is_cheaper = _cost(grade, upload, arrived) < _cost(grade, merged, arrived)
    return is_cheaper and grade.terms.settings.counts == "latest"


def _ask_if_it_costs(grade: Grade, work: Submission, arrived: datetime) -> None:
    """Only times decide it, so the question gives no withheld verdict away."""
    terms, counted = grade.terms, grade.counted
    if terms.settings.counts == "best" or counted is None or counted.attempt.problem:
        return
    cost = _cost(grade, work, arrived)
    if cost > _percent(grade, counted.attempt):
        before = counted.attempt.submitted_at or counted.attempt.recorded_at
        message = _(
            "This upload is late, and would lose {percent}% of the maximum. It would replace your "
            "work of {time}, which loses {before}%, even if that scores more.",
            percent=total([cost]),
            time=show_time(before, terms.settings.zone),
            before=total([_percent(grade, counted.attempt)]),
        )
        raise ConfirmLate(message)
