"""A student has looked at an assignment, so what they saw there is not new any more."""

from __future__ import annotations

from grader.gradebook.news import Sight
from grader.operations.context import Context, Permission


def note_seen(context: Context, assignment_id: str, sight: Sight) -> None:
    """It moves no grade, so it is not in the audit record."""
    if context.book.sights.last(assignment_id, context.who) != sight:
        with context.change(Permission.HAND_IN):
            context.book.sights.put(assignment_id, context.who, sight)
