"""Who teaches the class, and in which role. How they sign in is in `access`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from grader.errors import UserError
from grader.gradebook.audit import Audit, differences
from grader.gradebook.database import Database, pack, unpack
from grader.text import _, listed

StaffRole = Literal["instructor", "marker"]
MAX_NAME = 60


class StaffMember(Struct, frozen=True):
    name: str  # as the audit record has it
    role: StaffRole
    sections: tuple[str, ...] = ()  # a marker's; with none, the whole class


class StaffList:
    def __init__(self, db: Database, audit: Audit) -> None:
        self._db, self._audit = db, audit

    def all(self) -> list[StaffMember]:
        return self._select("ORDER BY name")

    def find(self, name: str) -> StaffMember | None:
        return next(iter(self._select("WHERE name = ?", name)), None)

    def get(self, name: str) -> StaffMember:
        if member := self.find(name):
            return member
        raise UserError(_("`{name}` is not on the staff.", name=name))

    def sections(self) -> list[str]:
        """Those of the roster."""
        query = "SELECT DISTINCT section FROM students WHERE on_roster"
        return sorted({each for (cell,) in self._db.rows(query) for each in sections_in(cell)})

    def appoint(
        self, name: str, role: str, sections: Iterable[str] = (), *, who: str, typed: bool = True
    ) -> None:
        """Add a member of staff, or change their role and sections.

        Sections that were `typed` must be on the roster. An LMS's may have no students yet.
        """
        _require_name(name)
        if role not in ("instructor", "marker"):
            raise UserError(_("The role is `instructor` or `marker`."))
        new = StaffMember(
            name, "marker" if role == "marker" else "instructor", tuple(sorted(set(sections)))
        )
        with self._db.transaction():
            old = self.find(name)
            if new == old:
                return
            if typed:
                self._require_sections(new, old)
            self._db.execute(
                """INSERT INTO staff VALUES (?, ?, ?) ON CONFLICT (name)
                   DO UPDATE SET role = excluded.role, sections = excluded.sections""",
                *(name, role, pack(new.sections)),
            )
            if old:
                self._require_an_instructor(old)
            self._audit.add("staff", pack(new).decode(), who=who)

    def rename(self, name: str, new_name: str, *, who: str) -> None:
        """They stay signed in. Earlier entries of the audit record keep the earlier name."""
        _require_name(new_name)
        with self._db.transaction():
            old = self.get(name)
            if self.find(new_name):
                raise UserError(_("`{name}` is on the staff already.", name=new_name))
            self._db.execute("UPDATE staff SET name = ? WHERE name = ?", new_name, name)
            self._db.execute("UPDATE tokens SET staff = ? WHERE staff = ?", new_name, name)
            self._audit.add("staff renamed", differences(old, self.get(new_name)), who=who)

    def remove(self, name: str, *, who: str) -> None:
        """With every way that they had of signing in. Their marks stay."""
        with self._db.transaction():
            old = self.get(name)
            self._db.execute("DELETE FROM tokens WHERE staff = ?", name)
            self._db.execute("DELETE FROM staff WHERE name = ?", name)
            self._require_an_instructor(old)
            self._audit.add("staff removed", name, who=who)

    def _require_sections(self, new: StaffMember, old: StaffMember | None) -> None:
        if new.sections and new.role != "marker":
            raise UserError(_("Only a marker can be limited to sections."))
        known = self.sections()
        for section in set(new.sections) - {*known, *(old.sections if old else ())}:
            message = _(
                "Nobody on the roster is in the section `{section}`. It has: {sections}.",
                section=section,
                sections=listed(known or [_("none")]),
            )
            raise UserError(message)

    def _require_an_instructor(self, changed: StaffMember) -> None:
        if changed.role == "instructor" and not self._select("WHERE role = 'instructor'"):
            raise UserError(_("The class needs an instructor. Appoint another first."))

    def _select(self, clause: str, *values: object) -> list[StaffMember]:
        rows = self._db.rows(f"SELECT name, role, sections FROM staff {clause}", *values)
        return [StaffMember(name, role, unpack(own, tuple[str, ...])) for name, role, own in rows]


def sections_in(section: str) -> set[str]:
    """A student who is in several has them with semicolons between."""
    return {each.strip() for each in section.split(";")} - {""}


def same_sections(one: str, other: str) -> bool:
    """Canvas's sheets list them in words."""
    first, second = (set(re.split("; |, and | and |, ", each)) for each in (one, other))
    return first == second


def _require_name(name: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise UserError(_("A name is one line of 1 to {most} characters.", most=MAX_NAME))
