"""The gradebook: its parts, its secret key, and grades derived as they are read."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Self

from grader.errors import UserError
from grader.gradebook.applied_marks import untied, without_drafts
from grader.gradebook.attempts import Attempts
from grader.gradebook.audit import Audit
from grader.gradebook.database import Database
from grader.gradebook.deductions import Deductions
from grader.gradebook.hand_ins import HandIns
from grader.gradebook.late_days import LateDays, spend
from grader.gradebook.marks import Marks
from grader.gradebook.news import Sights
from grader.gradebook.own_numbers import with_numbers_checked
from grader.gradebook.policy import Grade, decide
from grader.gradebook.records import Allowance, ItemScore, Outline, Override, Student
from grader.gradebook.regrades import Move, Regrades
from grader.gradebook.requests import Requests
from grader.gradebook.results import Results
from grader.gradebook.roster import Roster
from grader.gradebook.rules import Rules
from grader.gradebook.staff import StaffList
from grader.gradebook.teams import Teams
from grader.gradebook.terms import Terms
from grader.gradebook.uploads import Uploads
from grader.gradebook.versions import Versions
from grader.gradebook.writeups import Writeups
from grader.text import _

FILE_NAME = "gradebook.sqlite"
_PAGE = 200

ScoreFilter = Callable[[int, list[ItemScore]], list[ItemScore]]


class Gradebook:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        elif not self.path.is_file():
            message = _(
                "{folder} holds no gradebook. Name the folder that `grade batch` wrote to.",
                folder=folder,
            )
            raise UserError(message)
        self.db = Database(self.path)
        self.audit = Audit(self.db)
        self.roster = Roster(self.db, self.audit)
        self.staff = StaffList(self.db, self.audit)
        self.rules = Rules(self.db, self.audit, self.roster)
        self.attempts = Attempts(self.db, self.audit)
        self.uploads = Uploads(self.db)
        self.writeups = Writeups(self.db, self.attempts, self.rules)
        self.regrades = Regrades(self.db)
        self.versions = Versions(self.db, self.audit, self.rules, self.regrades)
        self.results = Results(
            self.db, self.attempts, self.writeups, self.rules, self.versions, self.regrades
        )
        self.teams = Teams(self.db, self.audit, self.roster, self.rules)
        self.hand_ins = HandIns(self.db, self.attempts, self.rules)
        self.marks = Marks(self.db, self.audit, self.roster, self.rules, self.teams)
        self.deductions = Deductions(self.db, self.audit)
        self.requests = Requests(self.db, self.audit)
        self.sights = Sights(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Make several changes as one, with a single write to disk."""
        return self.db.transaction()

    @property
    def key(self) -> bytes:
        """The secret from which inputs are drawn. It is made once."""
        query = "SELECT value FROM secrets WHERE name = 'key'"
        if self.db.value(query) is None:
            with self.transaction():
                key = secrets.token_bytes(32)
                self.db.execute("INSERT OR IGNORE INTO secrets VALUES ('key', ?)", key)
        return bytes(self.db.value(query))

    def grade(self, assignment_id: str, student_id: str) -> Grade:
        return self.grades_of(assignment_id, [self.roster.get(student_id)])[0]

    def grades(self, assignment_id: str) -> Iterator[Grade]:
        """Every student's, by id, with the missing ones. Memory stays flat."""
        self.rules.outline(assignment_id)  # an unknown one is refused even with no students
        for students in self.pages():
            yield from self.grades_of(assignment_id, students)

    def transcripts(self, assignment_ids: list[str]) -> Iterator[tuple[Student, list[Grade]]]:
        """Every student, with their grade for each of these assignments."""
        for students in self.pages():
            columns = [self.grades_of(id, students) for id in assignment_ids]
            for index, student in enumerate(students):
                yield student, [column[index] for column in columns]

    def unconfirmed(self, assignment_id: str) -> list[Grade]:
        """The grades that wait for staff to keep or remove an override."""
        grades = (
            self.grade(assignment_id, id) for id in self.marks.overridden_students(assignment_id)
        )
        return [
            grade for grade in grades if grade.state == "unconfirmed" and not grade.student.dropped
        ]

    def moved(self, assignment_id: str) -> list[Move]:
        return self.that_count(assignment_id, self.results.moved(assignment_id))

    def that_count(self, assignment_id: str, moves: list[Move]) -> list[Move]:
        """`moves`, without attempts that a later one has replaced."""
        if not moves or self.rules.settings(assignment_id).counts == "best":
            return moves
        counted = {
            grade.counted.attempt.id for grade in self.grades(assignment_id) if grade.counted
        }
        return [move for move in moves if move.attempt in counted]

    def pages(self) -> Iterator[list[Student]]:
        after = ""
        while students := self.roster.page(after, _PAGE):
            yield students
            after = students[-1].id

    def grades_of(
        self,
        assignment_id: str,
        students: list[Student],
        seen_as: ScoreFilter | None = None,
        *,
        proposal: tuple[Outline, dict[int, list[ItemScore]]] | None = None,
    ) -> list[Grade]:
        """For one of `pages()`. With `seen_as`, as students see them.

        It stands between each attempt's scores and the policy, and no draft of a review counts.
        """
        span = assignment_id, students[0].id, students[-1].id
        attempts = defaultdict(list)
        with self.db.snapshot():
            outline = self.rules.outline(assignment_id)
            settings = self.rules.settings(assignment_id)
            allowances = self._allowances(*span)
            late_days = self.late_days(*span[1:])
            scores = self.results.scores(*span)
            marks = self.marks.between(*span)
            for attempt in self.attempts.between(*span):
                attempts[attempt.student].append(attempt)
            teams = self.teams.between(*span)
            for member, team in teams.items():
                shared = assignment_id, team, team
                theirs = self.attempts.between(*shared)
                attempts[member] += theirs
                if any(each.copy_of is None for each in theirs):
                    attempts[member] = [each for each in attempts[member] if each.copy_of is None]
                scores |= self.results.scores(*shared)
                own = marks.get(member, [])
                adjusted = {mark.item for mark in own if isinstance(mark, Override)}
                marks[member] = own + [
                    mark
                    for mark in self.marks.between(*shared).get(team, [])
                    if not (isinstance(mark, Override) and mark.item in adjusted)
                ]
            if proposal:  # as it would be after a regrade
                scores = (scores if proposal[0].shape == outline.shape else {}) | proposal[1]
                outline = proposal[0]
            if seen_as:
                scores = {id: seen_as(id, items) for id, items in scores.items()}
                marks = {id: without_drafts(held) for id, held in marks.items()}
                if settings.counts == "best":
                    marks = {id: untied(held) for id, held in marks.items()}
        grades = (
            decide(
                student,
                outline,
                settings,
                allowances.get(student.id, Allowance()),
                attempts[student.id],
                scores,
                marks.get(student.id, []),
                teams.get(student.id, ""),
                late_days.get(student.id),
            )
            for student in students
        )
        return [with_numbers_checked(grade, self.roster, self.teams) for grade in grades]

    def late_days(self, first: str, last: str) -> dict[str, LateDays]:
        """For a range of student ids. It is empty if the term has none."""
        bank = self.rules.term().late_days
        if not bank:
            return {}
        query = "SELECT id FROM students WHERE id BETWEEN ? AND ?"
        late: dict[str, list[tuple[datetime, str, Terms]]]
        late = {id: [] for (id,) in self.db.rows(query, first, last)}
        for id in self.rules.assignments():
            settings = self.rules.settings(id)
            attempts = (
                self.attempts.new_after(id, settings.due, first, last) if settings.due else []
            )
            allowances = self._allowances(id, first, last) if attempts else {}
            for attempt in attempts:
                for student in late.keys() & (
                    self.teams.members(attempt.student) or [attempt.student]
                ):
                    terms = Terms(settings, allowances.get(student, Allowance()))
                    late[student].append((attempt.submitted_at or attempt.recorded_at, id, terms))
        return {student: spend(bank, hand_ins) for student, hand_ins in late.items()}

    def _allowances(self, assignment_id: str, first: str, last: str) -> dict[str, Allowance]:
        allowances = self.rules.allowances(assignment_id, first, last)
        for member, team in self.teams.between(assignment_id, first, last).items():
            allowances[member] = self.teams.allowance(assignment_id, member, team)
        return allowances
