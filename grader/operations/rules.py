"""An assignment's rules for the class, and one student's exceptions to them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from grader.course import Assignment
from grader.errors import UserError
from grader.gradebook import Allowance, Gradebook, Settings
from grader.gradebook.database import now
from grader.gradebook.feedback import has_seen_verdicts
from grader.operations.context import Context, Permission, require_unchanged
from grader.text import _, advice, listed

_NOT_IN_REPORTS = {
    "attempt_limit",
    "optional",
    "opens",
    "weight",
    "category",
    "extra_credit",
    "requests_until",
}


def register(context: Context, assignment: Assignment) -> None:
    """Grade with this version of the assignment from here on. Closed work keeps its grades."""
    with context.change(Permission.MANAGE) as stale:
        if context.book.versions.register(assignment, who=context.who):
            stale.add_class(assignment.id)


def change_rules(
    context: Context,
    assignment_id: str,
    *,
    drop: Collection[str] = (),
    restore: Collection[str] = (),
    reopen: bool = False,
    seen: str | None = None,
    why: str = "",
    **changes: Any,
) -> Settings:
    """Set some fields of `Settings`. A new `due` comes with its `zone`."""
    book = context.book
    with context.change(Permission.MANAGE) as stale:
        old = book.rules.settings(assignment_id)
        require_unchanged(seen, old)
        restored = {book.rules.item(assignment_id, item_id).id for item_id in restore}
        dropped = {*old.dropped, *drop} - restored
        watched = book.attempts.authors(assignment_id) if changes and old.released else set()
        with keeping_closed(book, assignment_id, () if reopen else watched):
            new = book.rules.change(
                assignment_id, who=context.who, why=why, dropped=dropped, **changes
            )
        if changes.keys() - _NOT_IN_REPORTS or drop or restore:
            stale.add_class(assignment_id)
    return new


def allow(
    context: Context,
    assignment_id: str,
    student_id: str,
    *,
    reopen: bool = False,
    seen: str | None = None,
    why: str = "",
    **changes: Any,
) -> Allowance:
    """Set some fields of a student's `Allowance`: an extension, attempts or an excusal."""
    book = context.book
    with context.change(Permission.MANAGE) as stale:
        require_unchanged(seen, book.rules.allowance(assignment_id, student_id))
        mates = book.teams.members(book.teams.owner(assignment_id, student_id))
        with keeping_closed(book, assignment_id, () if reopen else mates or [student_id]):
            new = book.rules.allow(assignment_id, student_id, who=context.who, why=why, **changes)
        stale.add(assignment_id, student_id)
    return new


def date_attempt(
    context: Context, assignment_id: str, student_id: str, moment: datetime, why: str = ""
) -> None:
    """Say when the attempt that counts came in."""
    with context.change(Permission.MANAGE) as stale:
        counted = context.book.grade(assignment_id, student_id).counted
        if counted is None:
            raise UserError(_("`{id}` has handed nothing in.", id=student_id))
        context.book.attempts.set_time(counted.attempt, moment, who=context.who, why=why)
        stale.add(assignment_id, student_id, counted.attempt.student)


@contextmanager
def keeping_closed(
    book: Gradebook, assignment_id: str, student_ids: Iterable[str]
) -> Iterator[None]:
    """Refuse a change that takes back the release from someone who has had their verdicts."""
    at = now()
    before = [book.grade(assignment_id, id) for id in sorted(student_ids)]
    yield
    knowing = [
        grade.student.id
        for grade in before
        if not book.grade(assignment_id, grade.student.id).terms.is_released(at)
        and has_seen_verdicts(book, grade, at)
    ]
    if knowing:
        message = _(
            "This would let students hand in again who have been shown their true/false verdicts: "
            "{ids}. To allow that, {advice}.",
            advice=advice(_("add `--reopen`"), page=_("tick “Reopen”")),
            ids=listed(knowing),
        )
        raise UserError(message)
