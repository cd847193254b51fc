"""What every operation shares: its permission, its transaction and what it makes stale."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Flag, auto

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.stale import Later, Stale, at_once, changing
from grader.text import _


class Permission(Flag):
    HAND_IN = auto()
    MARK = auto()
    MANAGE = auto()  # rules, people, overrides and exports


class Forbidden(UserError):
    """This person may not do that."""


@dataclass(frozen=True)
class Context:
    """`who` acts on `book`. The server passes `later`, to write reports after it has answered."""

    book: Gradebook
    who: str
    permissions: Permission = Permission.MARK | Permission.MANAGE
    later: Later = at_once

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise Forbidden(_("You may not do this."))

    def change(self, permission: Permission) -> AbstractContextManager[Stale]:
        """One transaction. Say in `Stale` whose grades it may move, and their reports follow."""
        self.require(permission)
        return changing(self.book, self.later)
