"""What every operation shares: its permission, its transaction and what it makes stale."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from enum import Flag, auto

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.access import Person
from grader.gradebook.database import pack
from grader.gradebook.staff import sections_in
from grader.gradebook.stale import Later, Stale, at_once, changing
from grader.text import _


class Permission(Flag):
    HAND_IN = auto()
    MARK = auto()  # read work and grades, and review
    MANAGE = auto()  # rules, people, overrides and exports


ROLES = {
    "student": Permission.HAND_IN,
    "marker": Permission.MARK,
    "instructor": Permission.MARK | Permission.MANAGE,
}


class NotPermitted(UserError):
    """This person may not do that."""


class OldPage(UserError):
    """What a change was based on has changed since."""


@dataclass(frozen=True)
class Context:
    """`who` acts on `book`. The server passes `later`, to write reports after it has answered."""

    book: Gradebook
    who: str
    permissions: Permission = ROLES["instructor"]
    later: Later = at_once
    sections: tuple[str, ...] = ()  # the only ones that a marker may see; with none, all

    @classmethod
    def of(cls, book: Gradebook, person: Person, later: Later = at_once) -> Context:
        """For someone who has signed in, in whatever way."""
        if person.kind == "student":
            return cls(book, person.name, ROLES["student"], later)
        member = book.staff.get(person.name)
        return cls(book, person.name, ROLES[member.role], later, member.sections)

    def may_see(self, student_id: str) -> bool:
        """Whether staff may see this student, or this team: one of its members is enough."""
        if Permission.MARK not in self.permissions:
            return False
        if not self.sections:
            return True
        students = map(self.book.roster.find, self.book.teams.members(student_id) or [student_id])
        theirs = {section.casefold() for section in self.sections}
        cells = (each.section.casefold() for each in students if each)
        return any(theirs & {cell, *sections_in(cell)} for cell in cells)

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise NotPermitted(_("You may not do this."))

    def change(self, permission: Permission) -> AbstractContextManager[Stale]:
        """One transaction. Say in `Stale` whose grades it may move, and their reports follow."""
        self.require(permission)
        return changing(self.book, self.later)

    @contextmanager
    def together(self) -> Iterator[Context]:
        """Several operations as one: all of them are made, or none."""
        tasks: list[Callable[[], None]] = []
        try:
            with self.book.transaction():
                yield replace(self, later=tasks.append)
        finally:  # after a refusal too, since the earlier ones have withdrawn reports
            for task in tasks:
                self.later(task)


def fingerprint(record: object) -> str:
    """A page sends it back as `seen`, so that an old page cannot undo a colleague's change."""
    return hashlib.sha256(pack(record)).hexdigest()[:16]


def require_unchanged(seen: str | None, record: object) -> None:
    if seen is not None and seen != fingerprint(record):
        raise OldPage(_("This has changed since you opened the page. Reload it, and try again."))
