"""The one way to change what grades rest on, so that no report on disk is ever out of date."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.gradebook.book import Gradebook
from grader.gradebook.passback import ScoreQueue
from grader.gradebook.records import Attempt, Student
from grader.gradebook.report_files import (
    remove_report,
    withdraw_report,
    write_missing_reports,
    write_report,
)
from grader.result import Result

Later = Callable[[Callable[[], None]], object]
"""Runs a task, at once or after the server has answered."""


def at_once(task: Callable[[], None]) -> None:
    task()


class Stale:
    """The grades that a change may have moved."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self.grades: set[tuple[str, str]] = set()
        self._to_mend: set[str] = set()
        self._leaving: list[tuple[str, Student]] = []
        self._fresh: dict[tuple[str, str], tuple[int, Result]] = {}
        self._roster_before: set[tuple[Student, str, str]] | None = None

    def add(self, assignment_id: str, *student_ids: str) -> None:
        """And their teammates, who share their work and its reviews."""
        self.grades.update((assignment_id, student_id) for student_id in student_ids)

    def remove(self, assignment_id: str, student: Student) -> None:
        """As `add`, for someone who may be gone afterwards."""
        self._leaving.append((assignment_id, student))
        self.add(assignment_id, student.id)

    def add_class(self, assignment_id: str) -> None:
        self.add(assignment_id, *self._book.attempts.authors(assignment_id))

    def add_result(self, attempt: Attempt, result: Result) -> None:
        """As `add`, and saves loading the result again for its report."""
        self.add(attempt.assignment, attempt.student)
        self._fresh[attempt.assignment, attempt.student] = attempt.id, result

    def add_missing(self, *assignment_ids: str) -> None:
        """Also write reports that a kill left missing, so that repeating a command finishes it."""
        self._to_mend.update(assignment_ids)

    def watch_roster(self) -> None:
        """Call it before the roster changes. Adds all whose name or work then differs."""
        self._roster_before = self._who_did_what()
        self.add_missing(*self._book.rules.assignments())

    def _who_did_what(self) -> set[tuple[Student, str, str]]:
        students = {student.id: student for student in self._book.roster.students()}
        rows = self._book.db.rows(
            "SELECT student, assignment, group_concat(id) FROM attempts GROUP BY 1, 2"
        )
        return {(students[student], assignment, ids) for student, assignment, ids in rows}

    def _withdraw(self) -> None:
        if self._roster_before is not None:
            for student, assignment_id, _ids in self._roster_before ^ self._who_did_what():
                self.remove(assignment_id, student)
        self._spread_to_teammates()
        self._spread_to_late_work()
        for assignment_id, student in self._leaving:
            remove_report(self._book, assignment_id, student)
        for grade in self._existing():
            withdraw_report(self._book, *grade)

    def _spread_to_teammates(self) -> None:
        """A team has a report of its own only while it has no members."""
        teams = self._book.teams
        for assignment_id, team in {(place[0], teams.owner(*place)) for place in self.grades}:
            if members := teams.members(team):
                self.grades.discard((assignment_id, team))
                self.grades.update((assignment_id, member) for member in members)
                if holder := self._book.roster.find(team):
                    self._leaving.append((assignment_id, holder))

    def _spread_to_late_work(self) -> None:
        """Late days that one assignment takes, or gives back, move the penalty on others."""
        if ids := {student_id for _assignment, student_id in self.grades}:
            for id, days in self._book.late_days(min(ids), max(ids)).items():
                self.grades.update((each, id) for each in days.spent if id in ids)

    def _rewrite(self) -> None:
        for grade in self._existing():
            write_report(self._book, *grade, fresh=self._fresh.get(grade))
        for assignment_id in self._to_mend:
            write_missing_reports(self._book, assignment_id)

    def _existing(self) -> Iterator[tuple[str, str]]:
        """A student who was joined to another is gone."""
        return (grade for grade in sorted(self.grades) if self._book.roster.find(grade[1]))


@contextmanager
def changing(book: Gradebook, later: Later = at_once) -> Iterator[Stale]:
    """One transaction. Reports are withdrawn before it commits, so a kill leaves none stale."""
    stale = Stale(book)
    with book.transaction():
        yield stale
        stale._withdraw()
        ScoreQueue(book.db).add(stale.grades)
    later(stale._rewrite)
