"""Teams, which hold for one assignment.

A team's attempts and reviews are filed once, under an id of its own that is on no roster.
`Gradebook.grades_of` reads each member's grade from them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from grader.gradebook.audit import Audit
from grader.gradebook.database import Database
from grader.gradebook.policy import Grade
from grader.gradebook.records import Attempt
from grader.gradebook.roster import Roster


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


class Teams:
    def __init__(self, db: Database, audit: Audit, roster: Roster) -> None:
        self._db, self._audit, self._roster = db, audit, roster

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
            self._db.execute("INSERT OR IGNORE INTO teams VALUES (?, ?, ?)", id, assignment_id, key)
        return id

    def place(self, assignment_id: str, student_id: str, team: str | None, *, who: str) -> bool:
        """Put a student in a team, or in none. Says whether that changed anything."""
        with self._db.transaction():
            old = self.between(assignment_id, student_id, student_id).get(student_id)
            if old == team:
                return False
            place = assignment_id, student_id
            self._db.execute(
                "DELETE FROM team_members WHERE assignment = ? AND student = ?", *place
            )
            if team:
                self._db.execute("INSERT INTO team_members VALUES (?, ?, ?)", *place, team)
            what = f"{old or '-'} -> {team or '-'}"
            self._audit.add("team", what, assignment=assignment_id, student=student_id, who=who)
        return True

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
