"""Changes to the staff: who they are, their roles, and a marker's sections."""

from __future__ import annotations

from collections.abc import Iterable

from grader.operations.context import Context, Permission, require_unchanged


def appoint(
    context: Context,
    name: str,
    role: str,
    sections: Iterable[str] = (),
    *,
    seen: str | None = None,
) -> None:
    """Add a member of staff, or change their role. It holds from their next request."""
    with context.change(Permission.MANAGE):
        require_unchanged(seen, context.book.staff.find(name))
        context.book.staff.appoint(name, role, sections, who=context.who)


def rename_staff(context: Context, name: str, new_name: str) -> None:
    with context.change(Permission.MANAGE):
        if new_name != name:
            context.book.staff.rename(name, new_name, who=context.who)


def remove_staff(context: Context, name: str) -> None:
    with context.change(Permission.MANAGE):
        context.book.staff.remove(name, who=context.who)
