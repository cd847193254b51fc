"""Who is in the class, and what each platform calls them."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from msgspec.structs import astuple, replace

from grader.errors import UserError
from grader.gradebook.audit import Audit, differences
from grader.gradebook.database import Database, pack
from grader.gradebook.joining import join_decisions
from grader.gradebook.records import Alias, Student
from grader.text import _

_COLUMNS = "id, name, email, section, on_roster, folder, dropped"
_IS_NO_TEAM = "NOT EXISTS (SELECT 1 FROM team_members WHERE team = students.id)"
_IS_ALIAS = "platform = ? AND value = ? AND assignment = ?"
_REFERENCES = """SELECT tables.name, keys."from"
    FROM sqlite_master AS tables, pragma_foreign_key_list(tables.name) AS keys
    WHERE tables.type = 'table' AND keys."table" = 'students' """
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class Roster:
    def __init__(self, db: Database, audit: Audit) -> None:
        self._db = db
        self._audit = audit

    def students(self) -> list[Student]:
        """Everyone by id, with strangers and those who were dropped."""
        return self._select("ORDER BY id")

    def people(self) -> list[Student]:
        """As `students`, without the ids under which teams' work is filed."""
        return self._select(f"WHERE {_IS_NO_TEAM} ORDER BY id")

    def page(self, after: str, size: int) -> list[Student]:
        """Every pass over the class goes through here, and so leaves out who was dropped.

        It leaves out a team too, whose members stand for it.
        """
        return self._select(
            f"WHERE id > ? AND NOT dropped AND {_IS_NO_TEAM} ORDER BY id LIMIT ?", after, size
        )

    def is_empty(self) -> bool:
        return not self._select("WHERE on_roster LIMIT 1")

    def strangers(self, assignment_id: str) -> list[str]:
        """The ids of those who handed this in and are not on the roster, if there is one."""
        query = f"""SELECT DISTINCT student FROM attempts JOIN students ON students.id = student
                    WHERE assignment = ? AND NOT (on_roster OR dropped) AND {_IS_NO_TEAM}
                    ORDER BY 1"""
        return [] if self.is_empty() else [id for (id,) in self._db.rows(query, assignment_id)]

    def dropped(self) -> list[str]:
        return [student.id for student in self._select("WHERE dropped ORDER BY id")]

    def find(self, student_id: str) -> Student | None:
        return next(iter(self._select("WHERE id = ?", student_id)), None)

    def get(self, student_id: str) -> Student:
        student = self.find(student_id)
        if student is None:
            raise UserError(_("The gradebook has no student `{id}`.", id=student_id))
        return student

    def owner(self, alias: Alias) -> str | None:
        """The id of the student whom a platform calls this."""
        query = f"SELECT student FROM aliases WHERE {_IS_ALIAS}"
        student_id: str | None = self._db.value(query, *astuple(alias))
        return student_id

    def aliases(self, student_id: str) -> list[Alias]:
        query = "SELECT platform, value, assignment FROM aliases WHERE student = ? ORDER BY 1, 3, 2"
        return [Alias(*row) for row in self._db.rows(query, student_id)]

    def alias_values(self, platform: str, assignment_id: str = "") -> set[str]:
        query = "SELECT value FROM aliases WHERE platform = ? AND assignment = ?"
        return {value for (value,) in self._db.rows(query, platform, assignment_id)}

    def earlier_ids(self, student_id: str) -> list[str]:
        """Those under which the student's work was filed before it was joined to them."""
        query = "SELECT what FROM audit WHERE student = ? AND action = 'join'"
        return [id for (id,) in self._db.rows(query, student_id)]

    def enrol(
        self, student: Student, aliases: Iterable[Alias] = (), *, who: str, why: str = ""
    ) -> Student:
        """Add or update a student. A blank field keeps its value, and the dropped stay so."""
        with self._db.transaction():
            old = self.find(student.id) or self._insert(Student(student.id, on_roster=False))
            new = self.update(
                old.id,
                who=who,
                why=why,
                name=student.name or old.name,
                email=student.email or old.email,
                section=student.section or old.section,
                on_roster=student.on_roster and not old.dropped,
            )
            for alias in aliases:
                self.add_alias(new.id, alias, who=who, why=why)
        return new

    def update(self, student_id: str, *, who: str, why: str = "", **changes: Any) -> Student:
        """Set some fields of a `Student`, other than the id and the folder."""
        with self._db.transaction():
            old = self.get(student_id)
            new = replace(old, **changes)
            if new != old:
                self._db.execute(
                    "UPDATE students SET (name, email, section, on_roster, dropped) = "
                    "(?, ?, ?, ?, ?) WHERE id = ?",
                    *(new.name, new.email, new.section, new.on_roster, new.dropped, old.id),
                )
                self._audit.add("roster", differences(old, new), student=old.id, who=who, why=why)
        return new

    def rename(self, student_id: str, new_id: str, *, who: str, why: str = "") -> None:
        """Correct an id. The student keeps all they have, and gains work filed under the new id."""
        with self._db.transaction():
            old = self.get(student_id)
            if taken := self.find(new_id):
                if not taken.is_stranger:
                    raise UserError(_("Another student has the id `{id}`.", id=new_id))
                self.join(new_id, student_id, who=who, why=why)
            self._insert(replace(old, id=new_id))
            self._hand_over(student_id, new_id, who, why)

    def admit(self, student_id: str, alias: Alias | None = None, *, name: str = "") -> Student:
        """Record someone whose work was found, but who is not on the roster.

        Give the alias that the work came under: adding it to a student later joins the two.
        """
        with self._db.transaction():
            if alias and (owner := self.owner(alias)):
                return self.get(owner)
            if (existing := self.find(student_id)) and alias:
                message = _(
                    "`{alias}` cannot be filed as `{id}`: another student has that id.",
                    alias=alias,
                    id=student_id,
                )
                raise UserError(message)
            student = existing or self._insert(Student(student_id, name, on_roster=False))
            if alias:
                self._point(alias, student_id)
        return student

    def add_alias(
        self, student_id: str, alias: Alias, *, who: str, why: str = "", move: bool = False
    ) -> None:
        """Give a student an alias, with the work that came under it from nobody on the roster.

        An alias of another student, even a dropped one, is refused, unless `move` corrects it.
        """
        with self._db.transaction():
            student = self.get(student_id)
            owner_id = self.owner(alias)
            if owner_id == student_id:
                return
            if owner_id and not student.is_stranger and self.get(owner_id).is_stranger:
                self.join(owner_id, student_id, who=who, why=why)
            elif owner_id and not move:
                message = _(
                    "`{alias}` belongs to `{owner}`, so it cannot also belong to `{id}`.",
                    alias=alias,
                    owner=owner_id,
                    id=student_id,
                )
                raise UserError(message)
            elif owner_id:
                query = "UPDATE attempts SET student = ? WHERE student = ? AND alias = ?"
                self._db.execute(query, student_id, owner_id, pack(alias))
                self._audit.add("unalias", str(alias), student=owner_id, who=who, why=why)
            self._point(alias, student_id)
            self._audit.add(
                "alias",
                str(alias),
                assignment=alias.assignment,
                student=student_id,
                who=who,
                why=why,
            )

    def join(self, stranger_id: str, student_id: str, *, who: str, why: str = "") -> None:
        """Hand all that is filed under an id outside the roster to the student whose it is."""
        with self._db.transaction():
            stranger, student = self.get(stranger_id), self.get(student_id)
            if stranger.on_roster or student.is_stranger or stranger == student:
                message = _(
                    "`{stranger}` cannot be joined to `{id}`: the first must be outside the "
                    "roster, and the second on it.",
                    stranger=stranger_id,
                    id=student_id,
                )
                raise UserError(message)
            self._hand_over(stranger_id, student_id, who, why)

    def _hand_over(self, old_id: str, student_id: str, who: str, why: str) -> None:
        join_decisions(self._db, old_id, student_id)
        for table, column in self._db.rows(_REFERENCES):
            query = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"
            self._db.execute(query, student_id, old_id)
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", old_id)
        self._db.execute("DELETE FROM students WHERE id = ?", old_id)
        self._audit.add("join", old_id, student=student_id, who=who, why=why)

    def _select(self, clause: str, *values: object) -> list[Student]:
        rows = self._db.rows(f"SELECT {_COLUMNS} FROM students {clause}", *values)
        return [
            Student(id, name, email, section, bool(on_roster), folder, bool(dropped))
            for id, name, email, section, on_roster, folder, dropped in rows
        ]

    def _point(self, alias: Alias, student_id: str) -> None:
        self._db.execute("REPLACE INTO aliases VALUES (?, ?, ?, ?)", *astuple(alias), student_id)

    def _insert(self, student: Student) -> Student:
        if not student.id.strip():
            raise UserError(_("A student's id cannot be blank."))
        folder = re.sub(r"[^\w.@+ -]", "_", student.id)[:50].strip(". -") or "_"
        folder = f"_{folder}" if _WINDOWS_DEVICE.match(folder) else folder
        taken = self._db.value("SELECT 1 FROM students WHERE folder_key = ?", _file_key(folder))
        if taken or folder != student.id:
            # No id keeps a `~`, so this name cannot be another student's plain one.
            folder += "~" + hashlib.sha256(student.id.encode()).hexdigest()[:12]
        student = replace(student, folder=folder)
        query = f"INSERT INTO students ({_COLUMNS}, folder_key) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.execute(query, *astuple(student), _file_key(folder))
        return student


def _file_key(name: str) -> str:
    """Equal for names that macOS or Windows takes for one file."""
    return unicodedata.normalize("NFKD", name.upper()).casefold()
