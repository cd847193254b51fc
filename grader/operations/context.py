"""What every operation shares: its permission, its transaction and what it makes stale."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Flag, auto

from grader.errors import UserError
from grader.gradebook import Gradebook, write_report
from grader.gradebook.feedback import withdraw_report
from grader.text import _


class Permission(Flag):
    HAND_IN = auto()
    MARK = auto()
    MANAGE = auto()  # rules, people, overrides and exports


class Forbidden(UserError):
    """This person may not do that."""


class Stale:
    """The grades that a change may have moved."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self.grades: set[tuple[str, str]] = set()

    def add(self, assignment_id: str, *student_ids: str) -> None:
        self.grades.update((assignment_id, student_id) for student_id in student_ids)

    def add_class(self, assignment_id: str) -> None:
        self.add(assignment_id, *self._book.attempts.authors(assignment_id))


def _at_once(task: Callable[[], None]) -> None:
    task()


@dataclass(frozen=True)
class Context:
    """`who` acts on `book`. The server passes `later`, to write reports after it has answered."""

    book: Gradebook
    who: str
    permissions: Permission = Permission.MARK | Permission.MANAGE
    later: Callable[[Callable[[], None]], object] = _at_once

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise Forbidden(_("You may not do this."))

    @contextmanager
    def change(self, permission: Permission) -> Iterator[Stale]:
        """One transaction. Reports are withdrawn before it commits, so a kill leaves none stale."""
        self.require(permission)
        stale = Stale(self.book)
        with self.book.transaction():
            yield stale
            for grade in stale.grades:
                withdraw_report(self.book, *grade)
        if stale.grades:
            self.later(lambda: self._write_reports(stale))

    def _write_reports(self, stale: Stale) -> None:
        for grade in sorted(stale.grades):
            write_report(self.book, *grade)
