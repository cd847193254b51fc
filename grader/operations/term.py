"""The rules of the whole term: categories, dropping the lowest, and the bank of late days."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from grader.gradebook.records import Category
from grader.operations.context import Context, Permission, require_unchanged


def change_term(
    context: Context, *, seen: str | None = None, why: str = "", **changes: Any
) -> None:
    """Set some fields of `TermRules`."""
    rules = context.book.rules
    with context.change(Permission.MANAGE) as stale:
        old = rules.term()
        require_unchanged(seen, old)
        if rules.change_term(who=context.who, why=why, **changes).late_days != old.late_days:
            for assignment_id in rules.assignments():
                stale.add_class(assignment_id)


def set_category(context: Context, name: str, *, why: str = "", **changes: Any) -> None:
    """Add a category, or set some of its fields."""
    with context.together() as as_one:
        categories = {each.name: each for each in context.book.rules.term().categories}
        name = name.strip()
        categories[name] = replace(categories.get(name, Category(name)), **changes)
        change_term(as_one, why=why, categories=tuple(categories.values()))


def remove_category(context: Context, name: str, *, why: str = "") -> None:
    with context.together() as as_one:
        rules = context.book.rules.term()
        gone = rules.category(name)
        change_term(as_one, why=why, categories=tuple(e for e in rules.categories if e != gone))
