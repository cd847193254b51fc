"""The term's rules, each assignment's rubric and settings, and each student's exceptions."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.audit import Audit, differences
from grader.gradebook.database import Database, now, pack, stamp, unpack
from grader.gradebook.records import Allowance, ItemOutline, Outline, Settings, TermRules
from grader.gradebook.roster import Roster
from grader.gradebook.rule_checks import check_settings, check_term
from grader.text import _, listed


class Rules:
    def __init__(self, db: Database, audit: Audit, roster: Roster) -> None:
        self._db = db
        self._audit = audit
        self._roster = roster

    def assignments(self) -> list[str]:
        return [id for (id,) in self._db.rows("SELECT id FROM assignments ORDER BY id")]

    def under_way(self) -> list[str]:
        """The assignments that someone has handed in, or whose deadline has passed."""
        query = "SELECT 1 FROM attempts WHERE assignment = ? LIMIT 1"
        return [
            id
            for id in self.assignments()
            if self._db.value(query, id) or ((due := self.settings(id).due) and due < now())
        ]

    def opened(self, at: datetime) -> list[str]:
        """The assignments that students see then."""
        return [id for id in self.assignments() if self.settings(id).has_opened(at)]

    def zone(self) -> str:
        """That of the last deadline, for times that belong to no assignment."""
        dated = [each for each in map(self.settings, self.assignments()) if each.due]
        return max(dated, key=lambda each: each.due or now()).zone if dated else "UTC"

    def term(self) -> TermRules:
        return unpack(self._db.value("SELECT rules FROM term"), TermRules)

    def change_term(
        self, *, who: str, why: str = "", renamed: Mapping[str, str] = {}, **changes: Any
    ) -> TermRules:
        """Assignments follow a category that is `renamed`."""
        with self._db.transaction():
            old = self.term()
            new = replace(old, **changes)
            names = {each.name for each in new.categories}
            for id in self.assignments():
                settings = self.settings(id)
                # One whose name is still there has only moved to another row.
                if settings.category in renamed.keys() - names:
                    self._store(id, replace(settings, category=renamed[settings.category]))
            check_term(new, {id: self.settings(id) for id in self.assignments()})
            if what := differences(old, new):
                self._db.execute("UPDATE term SET rules = ?", pack(new))
                self._audit.add("term", what, who=who, why=why)
        return new

    def outline(self, assignment_id: str) -> Outline:
        return unpack(self._stored("outline", assignment_id), Outline)

    def item(self, assignment_id: str, item_id: str) -> ItemOutline:
        items = {item.id: item for item in self.outline(assignment_id).items}
        if item_id not in items:
            message = _(
                "{assignment} has no item `{id}`. It has: {ids}.",
                assignment=assignment_id,
                id=item_id,
                ids=listed(items),
            )
            raise UserError(message)
        return items[item_id]

    def settings(self, assignment_id: str) -> Settings:
        return unpack(self._stored("settings", assignment_id), Settings)

    def change(self, assignment_id: str, *, who: str, why: str = "", **changes: Any) -> Settings:
        """Set some fields of `Settings`. A new `due` comes with its `zone`."""
        with self._db.transaction():
            old = self.settings(assignment_id)
            new = replace(old, **changes)
            new = replace(new, due=_in_utc(new.due), dropped=tuple(sorted(set(new.dropped))))
            new = replace(new, opens=_in_utc(new.opens), requests_until=_in_utc(new.requests_until))
            for item_id in set(new.dropped) - set(old.dropped):
                self.item(assignment_id, item_id)
            check_settings(new, self.outline(assignment_id), self.term())
            if what := differences(old, new):
                self._store(assignment_id, new)
                self._audit.add("settings", what, assignment=assignment_id, who=who, why=why)
        return new

    def allowance(self, assignment_id: str, student_id: str) -> Allowance:
        return self.allowances(assignment_id, student_id, student_id).get(student_id, Allowance())

    def allowances(self, assignment_id: str, first: str, last: str) -> dict[str, Allowance]:
        """By student, for a range of ids."""
        rows = self._db.rows(
            "SELECT student, content FROM allowances "
            "WHERE assignment = ? AND student BETWEEN ? AND ?",
            *(assignment_id, first, last),
        )
        return {student_id: unpack(content, Allowance) for student_id, content in rows}

    def deadlines(self, assignment_id: str) -> list[datetime]:
        """The class's, and every extension."""
        rows = self._db.rows("SELECT content FROM allowances WHERE assignment = ?", assignment_id)
        extended = (unpack(content, Allowance).due for (content,) in rows)
        return list(filter(None, [self.settings(assignment_id).due, *extended]))

    def allow(
        self, assignment_id: str, student_id: str, *, who: str, why: str = "", **changes: Any
    ) -> Allowance:
        """Set some fields of a student's `Allowance`: an extension, attempts or an excusal."""
        with self._db.transaction():
            self._roster.get(student_id)
            due = self.settings(assignment_id).due
            old = self.allowance(assignment_id, student_id)
            new = replace(old, **changes)
            new = replace(new, due=_in_utc(new.due))
            if new.due and new.due != old.due and not (due and due < new.due):
                message = _("An extension must end after the class's deadline, so set that first.")
                if due:
                    message = _("An extension must end after the class's deadline.")
                raise UserError(message)
            if new.extra_attempts < 0:
                raise UserError(_("The number of extra attempts cannot be negative."))
            if what := differences(old, new):
                query = "REPLACE INTO allowances VALUES (?, ?, ?)"
                self._db.execute(query, assignment_id, student_id, pack(new))
                self._audit.add(
                    "allowance",
                    what,
                    assignment=assignment_id,
                    student=student_id,
                    who=who,
                    why=why,
                )
        return new

    def _store(self, assignment_id: str, settings: Settings) -> None:
        query = "UPDATE assignments SET settings = ? WHERE id = ?"
        self._db.execute(query, pack(settings), assignment_id)

    def _stored(self, column: str, assignment_id: str) -> bytes:
        stored: bytes | None = self._db.value(
            f"SELECT {column} FROM assignments WHERE id = ?", assignment_id
        )
        if stored is None:
            message = _(
                "The gradebook has no assignment `{id}`. It has: {ids}.",
                id=assignment_id,
                ids=listed(self.assignments() or ["-"]),
            )
            raise UserError(message)
        return stored


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and datetime.fromisoformat(stamp(moment)).astimezone(UTC)
