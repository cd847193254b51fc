"""Overrides: scores that staff set in place of the checks' or a marker's."""

from __future__ import annotations

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import WHOLE, Grade, Override
from grader.operations.context import Context, Permission, require_unchanged
from grader.text import _, listed


def overrides_as_seen(grade: Grade) -> object:
    """What `seen` is a fingerprint of. A new attempt changes it too."""
    return grade.work, [each.attempt.id for each in grade.standings], grade.overrides


def set_override(
    context: Context,
    assignment_id: str,
    student_id: str,
    item_id: str,
    score: float | None,
    comment: str = "",
    *,
    seen: str | None = None,
    why: str = "",
) -> None:
    """Set an item's score or the `WHOLE` grade. With no `score`, reword an override's comment."""
    book = context.book
    with context.change(Permission.MANAGE) as stale:
        grade = _grade(context, assignment_id, student_id, item_id, seen)
        if score is not None:
            place = assignment_id, student_id, item_id, _work(grade, item_id)
            revision = book.marks.override(*place).revision
            book.marks.save_override(
                *place, score, comment, revision=revision, who=context.who, why=why
            )
        elif comment and (old := grade.override_of(item_id)):
            _amend(context, grade, replace(old, comment=comment), why)
        else:
            raise UserError(_("Give the points. Nothing was changed."))
        stale.add(assignment_id, student_id)


def keep_override(
    context: Context,
    assignment_id: str,
    student_id: str,
    item_id: str | None = None,
    *,
    seen: str | None = None,
    why: str = "",
) -> None:
    """Confirm an override for the work that counts. With no item, all that wait for that."""
    with context.change(Permission.MANAGE) as stale:
        grade = _grade(context, assignment_id, student_id, item_id or WHOLE, seen)
        waiting = {each.item for each in grade.unconfirmed or grade.lapsed}
        item_ids = waiting if item_id is None else {item_id}
        if not grade.overrides:
            raise _no_override(grade)
        for id in sorted(item_ids):
            lapsed = (each for each in reversed(grade.lapsed) if each.item == id)
            old = grade.override_of(id) or next(lapsed, None)
            if old is None:
                raise _no_override(grade)
            _amend(context, grade, replace(old, work=_work(grade, id), lapsed=False), why)
        stale.add(assignment_id, student_id)


def remove_override(
    context: Context,
    assignment_id: str,
    student_id: str,
    item_id: str,
    *,
    seen: str | None = None,
    why: str = "",
) -> None:
    """Doing it twice is harmless, but naming the wrong item is refused."""
    with context.change(Permission.MANAGE) as stale:
        grade = _grade(context, assignment_id, student_id, item_id, seen)
        removed = context.book.marks.remove_overrides(
            assignment_id, _holder(context, grade, item_id), item_id, who=context.who, why=why
        )
        if grade.overrides and not removed:
            raise _no_override(grade)
        stale.add(assignment_id, student_id)


def _grade(
    context: Context, assignment_id: str, student_id: str, item_id: str, seen: str | None
) -> Grade:
    grade = context.book.grade(assignment_id, student_id)
    require_unchanged(seen, overrides_as_seen(grade))
    if item_id != WHOLE and all(each.item != item_id for each in grade.overrides):
        context.book.rules.item(assignment_id, item_id)
    return grade


def _work(grade: Grade, item_id: str) -> str:
    work = grade.work_of(item_id)
    if work is None:
        message = _(
            "`{id}` has no result for `{item}`: it is dropped, or nothing is graded yet.",
            id=grade.student.id,
            item=item_id,
        )
        raise UserError(message)
    return work


def _holder(context: Context, grade: Grade, item_id: str) -> str:
    """Whose override a student has: their own, or else their team's."""
    own = context.book.marks.overrides(grade.assignment, grade.student.id, item_id)
    return grade.student.id if own else context.book.teams.owner(grade.assignment, grade.student.id)


def _amend(context: Context, grade: Grade, override: Override, why: str) -> None:
    whose = grade.assignment, _holder(context, grade, override.item)
    context.book.marks.put_override(*whose, replace(override, who=context.who), why)


def _no_override(grade: Grade) -> UserError:
    names = dict.fromkeys(each.item or _("Whole grade") for each in grade.overrides)
    message = _(
        "`{id}` has no such override. They have: {names}.",
        id=grade.student.id,
        names=listed(names or [_("none")]),
    )
    return UserError(message)
