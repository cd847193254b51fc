"""The rules of the whole term: categories, dropping the lowest, and the bank of late days."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from grader.gradebook.records import Category
from grader.operations.context import Context, Permission


def change_term(context: Context, *, why: str = "", **changes: Any) -> None:
    """Set some fields of `TermRules`. `renamed` gives categories' new names, by their old."""
    rules = context.book.rules
    with context.change(Permission.MANAGE) as stale:
        old = rules.term()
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


def rename_category(context: Context, name: str, new_name: str, *, why: str = "") -> None:
    with context.together() as as_one:
        rules, new_name = context.book.rules.term(), new_name.strip()
        old = rules.category(name)
        categories = tuple(replace(e, name=new_name) if e == old else e for e in rules.categories)
        change_term(as_one, why=why, categories=categories, renamed={name: new_name})


def remove_category(context: Context, name: str, *, why: str = "") -> None:
    with context.together() as as_one:
        rules = context.book.rules.term()
        gone = rules.category(name)
        change_term(as_one, why=why, categories=tuple(e for e in rules.categories if e != gone))
