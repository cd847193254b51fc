"""Teams, which hold for one assignment.

A team's attempts and reviews are filed once, under an id of its own that is on no roster.
`Gradebook.grades_of` reads each member's grade from them.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook import team_changes
from grader.gradebook.audit import Audit
from grader.gradebook.database import Database, pack
from grader.gradebook.joining import most_generous
from grader.gradebook.policy import Grade
from grader.gradebook.records import Allowance, Attempt
from grader.gradebook.roster import Roster
from grader.gradebook.rules import Rules


def team_id(assignment_id: str, key: str) -> str:
    return f"team-{assignment_id}-{key}"


def once_a_team(grades: Iterable[Grade]) -> Iterator[Grade]:
    """Of teammates who count the same attempt, only the first."""
    seen = set()
    for grade in grades:
        if grade.team and grade.counted:
            if grade.counted.attempt.id in seen:
                continue
            seen.add(grade.counted.attempt.id)
        yield grade


def original_work(grades: Iterable[Grade]) -> Iterator[Attempt]:
    """The attempts that count. One that a team's members, past or present, share comes once."""
    seen = set()
    for attempt in (grade.counted.attempt for grade in grades if grade.counted):
        if (original := attempt.copy_of or attempt.id) not in seen:
            seen.add(original)
            yield attempt


class Team(Struct, frozen=True):
    id: str
    name: str
    members: list[str]


class Teams:
    def __init__(self, db: Database, audit: Audit, roster: Roster, rules: Rules) -> None:
        self._db, self._audit, self._roster, self._rules = db, audit, roster, rules

    def all(self, assignment_id: str) -> list[Team]:
        """Those that have members, by name."""
        rows = self._db.rows(
            """SELECT id, coalesce(nullif(name, ''), key) FROM teams LEFT JOIN students USING (id)
               WHERE assignment = ? ORDER BY 2""",
            assignment_id,
        )
        return [Team(id, name, members) for id, name in rows if (members := self.members(id))]

    def allowance(self, assignment_id: str, member: str, team: str) -> Allowance:
        """A team hands in as one, so time and attempts that one member was given hold for all."""
        given = {id: self._rules.allowance(assignment_id, id) for id in (team, *self.members(team))}
        excused = given[member].excused or given[team].excused
        return replace(most_generous(list(given.values())), excused=excused)

    def keys(self, assignment_id: str) -> set[str]:
        query = "SELECT key FROM teams WHERE assignment = ?"
        return {key for (key,) in self._db.rows(query, assignment_id)}

    def between(self, assignment_id: str, first: str, last: str) -> dict[str, str]:
        """The team of each member, for a range of student ids."""
        query = """SELECT student, team FROM team_members
                   WHERE assignment = ? AND student BETWEEN ? AND ?"""
        return dict(self._db.rows(query, assignment_id, first, last))

    def owner(self, assignment_id: str, student_id: str) -> str:
        """The id under which the student's work is filed: their team's, if it has any."""
        team = self.between(assignment_id, student_id, student_id).get(student_id)
        return team if team and self._roster.find(team) else student_id

    def members(self, team: str) -> list[str]:
        query = "SELECT student FROM team_members WHERE team = ? ORDER BY 1"
        return [id for (id,) in self._db.rows(query, team)]

    def add(self, assignment_id: str, key: str) -> str:
        """Its id. `key` is its name, in the one spelling by which it is found."""
        id = team_id(assignment_id, key)
        with self._db.transaction():
            self._db.execute(
                "INSERT OR IGNORE INTO teams VALUES (?, ?, ?, 0)", id, assignment_id, key
            )
        return id

    def make(self, assignment_id: str, name: str) -> str:
        """A team of staff's own making, or the one that has this name. Gives its id."""
        key = unicodedata.normalize("NFKC", name).casefold()
        with self._db.transaction():
            query = (
                "SELECT id FROM teams JOIN students USING (id) WHERE assignment = ? AND name = ?"
            )
            id: str = self._db.value(query, assignment_id, name) or self.add(assignment_id, key)
            self._db.execute("UPDATE teams SET by_staff = 1 WHERE id = ?", id)
            self._roster.admit(id, name=name)
        return id

    def place(
        self,
        assignment_id: str,
        student_id: str,
        team: str | None,
        *,
        keeps: bool = True,
        who: str,
        why: str = "",
    ) -> bool:
        """Put a student in a team, or in none. Says whether that changed anything."""
        with self._db.transaction():
            place = assignment_id, student_id
            old = self.between(*place, student_id).get(student_id)
            if old == team:
                return False
            if old:
                self._leave(*place, old, keeps)
            if team:
                self._db.execute("INSERT INTO team_members VALUES (?, ?, ?)", *place, team)
            what = f"{old or '-'} -> {team or '-'}"
            self._audit.add(
                "team", what, assignment=assignment_id, student=student_id, who=who, why=why
            )
        return True

    def gather(self, assignment_id: str, student_id: str) -> None:
        """Give a team that staff made the work that is filed under this member."""
        team = self.owner(assignment_id, student_id)
        if team != student_id and self._db.value("SELECT by_staff FROM teams WHERE id = ?", team):
            with self._db.transaction():
                team_changes.bring(self._db, assignment_id, student_id, team)

    def gather_all(self) -> list[tuple[str, str]]:
        """After work was matched to students. Gives each assignment and member that had some."""
        places = self._db.rows(
            """SELECT DISTINCT assignment, student FROM team_members
               JOIN attempts USING (assignment, student) WHERE copy_of IS NULL"""
        )
        for place in places:
            self.gather(*place)
        return places

    def share(self, attempt: Attempt) -> None:
        """A member's upload is their team's."""
        place = attempt.assignment, attempt.student, attempt.student
        for team in self.between(*place).values():
            with self._db.transaction():
                key = self._db.value("SELECT key FROM teams WHERE id = ?", team)
                self._roster.admit(team, name=key)
                query = "UPDATE attempts SET author = student, student = ? WHERE id = ?"
                self._db.execute(query, team, attempt.id)

    def _leave(self, assignment_id: str, student_id: str, team: str, keeps: bool) -> None:
        members = self.members(team)
        if keeps and self._db.value("SELECT 1 FROM attempts WHERE student = ?", team):
            for id in members:  # or work that came under a shared extension would turn late
                if (shared := self.allowance(assignment_id, id, team)) != Allowance():
                    query = "REPLACE INTO allowances VALUES (?, ?, ?)"
                    self._db.execute(query, assignment_id, id, pack(shared))
        is_last = members == [student_id]
        team_changes.leave(self._db, assignment_id, student_id, team, is_last=is_last, keeps=keeps)
        query = "DELETE FROM team_members WHERE assignment = ? AND student = ?"
        self._db.execute(query, assignment_id, student_id)
        if is_last:
            for table in ("marks", "allowances"):
                self._db.execute(f"DELETE FROM {table} WHERE student = ?", team)
            self._db.execute("DELETE FROM students WHERE id = ?", team)
            self._db.execute("DELETE FROM teams WHERE id = ? AND by_staff", team)

    def take_over(self, team: str, name: str, attempts: list[Attempt], *, who: str) -> None:
        """Give a team the attempts that were filed as one student's, with their reviews."""
        assignment_id, student = attempts[0].assignment, self._roster.get(attempts[0].student)
        with self._db.transaction():
            self._roster.admit(team, name=name)
            for attempt in attempts:
                self._db.execute("UPDATE attempts SET student = ? WHERE id = ?", team, attempt.id)
            move = "UPDATE OR IGNORE {} SET student = ? WHERE student = ? AND assignment = ?"
            moves = [move.format("marks") + " AND kind = 'review'"]
            if not student.on_roster:  # then the id stood for the whole team
                moves = [move.format("marks"), move.format("allowances")]
            for query in moves:
                self._db.execute(query, team, student.id, assignment_id)
            what = f"{student.id} -> {team}"
            self._audit.add("team work", what, assignment=assignment_id, student=team, who=who)
            self._forget_if_unused(student.id)

    def _forget_if_unused(self, student_id: str) -> None:
        """Someone who was never on the roster was only a name for that work."""
        is_used = self._db.value(
            """SELECT 1 FROM audit WHERE student = ?1 AND action = 'roster'
               UNION SELECT 1 FROM attempts WHERE student = ?1
               UNION SELECT 1 FROM marks WHERE student = ?1
               UNION SELECT 1 FROM allowances WHERE student = ?1""",
            student_id,
        )
        if not is_used:
            self._db.execute("DELETE FROM aliases WHERE student = ?", student_id)
            self._db.execute("DELETE FROM students WHERE id = ?", student_id)
