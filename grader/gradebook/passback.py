"""The columns of an LMS's gradebook, and the queue of grades for them.

The queue holds no score to send, only whose grade to look at and when. So what goes out after an
outage is the grade as it then is.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, convert

from grader.errors import UserError
from grader.gradebook.database import Database, now, pack, stamp, unpack
from grader.text import Text, _

Progress = Literal["held", "sending", "sent", "failed", "outdated"]
"""`held`: there is nothing that may be sent. `outdated`: likewise, but the LMS has a score."""

_QUEUE = """INSERT INTO lti_scores (lms_column, student, look_at)
    SELECT lti_columns.id, students.id, ? FROM lti_columns, students WHERE {}
    AND (on_roster OR students.id IN (SELECT student FROM identities))
    ON CONFLICT (lms_column, student)
    DO UPDATE SET look_at = excluded.look_at, revision = revision + 1"""
_IN_LMS = """lms_column IN (SELECT lti_columns.id FROM lti_columns
    JOIN lti_courses ON lti_courses.id = course WHERE issuer = ?)"""


class LmsColumn(Struct, frozen=True):
    id: int
    course: int
    client_id: str
    url: str
    assignment: str
    missing_zero: bool
    opens: str  # another assignment, which its link was last seen to open
    maximum: float | None  # in the LMS

    @property
    def trouble(self) -> Text | None:
        """Why nothing may be sent to it."""
        if self.opens:
            return _(
                "Its link in the LMS now opens {other}, so no grades are sent. Open the link as a "
                "teacher, and {other} takes the column over.",
                other=self.opens,
            )
        if self.maximum == 0:
            return _(
                "It is worth 0 points in the LMS, which would turn every grade into 0. No grades "
                "are sent until it is worth more."
            )
        return None


class LmsScore(Struct, frozen=True):
    subject: str
    points: float
    maximum: float
    submitted_at: datetime | None


class QueuedGrade(Struct, frozen=True):
    column: int
    student: str
    revision: int  # tells whether it was queued again while it was being sent
    progress: Progress
    sent: LmsScore | None  # the last that the LMS is known to have taken
    stamped_at: datetime | None  # of the last try, which the LMS may have taken unknown to us
    tries: int
    trouble: Text | None


class LmsColumns:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[LmsColumn]:
        names = LmsColumn.__struct_fields__
        rows = self._db.rows(f"SELECT {', '.join(names)} FROM lti_columns ORDER BY assignment, id")
        return [
            convert(dict(zip(names, row, strict=True)), LmsColumn, strict=False) for row in rows
        ]

    def find(self, course_id: int, url: str) -> LmsColumn | None:
        return next((one for one in self.all() if (one.course, one.url) == (course_id, url)), None)

    def get(self, column_id: int) -> LmsColumn:
        for column in self.all():
            if column.id == column_id:
                return column
        raise UserError(_("No column of an LMS has the number {number}.", number=column_id))

    def assign(self, course_id: int, client_id: str, url: str, assignment_id: str) -> None:
        """A column that is given to another assignment keeps its record of what it holds."""
        self._db.execute(
            """INSERT INTO lti_columns (course, client_id, url, assignment) VALUES (?, ?, ?, ?)
               ON CONFLICT (course, url) DO UPDATE SET client_id = excluded.client_id,
               assignment = excluded.assignment, missing_zero = 0, opens = '', rules = NULL""",
            *(course_id, client_id, url, assignment_id),
        )

    def note(self, column: LmsColumn, client_id: str, opens: str) -> None:
        query = "UPDATE lti_columns SET client_id = ?, opens = ? WHERE id = ?"
        self._db.execute(query, client_id, opens, column.id)

    def set_maximum(self, column: LmsColumn, maximum: float) -> None:
        """An LMS scales a score as it arrives, so after a change each is sent again."""
        self._db.execute("UPDATE lti_columns SET maximum = ? WHERE id = ?", maximum, column.id)
        if column.maximum not in (None, maximum):
            self._db.execute("UPDATE lti_columns SET rules = NULL WHERE id = ?", column.id)
            query = """UPDATE lti_scores SET progress = 'sending'
                       WHERE lms_column = ? AND progress = 'sent' """
            self._db.execute(query, column.id)

    def set_missing_zero(self, assignment_id: str, chosen: bool) -> None:
        query = "UPDATE lti_columns SET missing_zero = ?, rules = NULL WHERE assignment = ?"
        self._db.execute(query, chosen, assignment_id)

    def remove(self, column_id: int) -> None:
        self._db.execute("DELETE FROM lti_columns WHERE id = ?", column_id)


class ScoreQueue:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, grades: Iterable[tuple[str, str]]) -> None:
        """Each is an assignment's id and a student's."""
        placed = {id for (id,) in self._db.rows("SELECT assignment FROM lti_columns")}
        for grade in grades:
            if grade[0] in placed:
                self._add("assignment = ? AND students.id = ?", *grade)

    def add_student(self, student_id: str) -> None:
        self._add("students.id = ?", student_id)

    def add_all(self) -> None:
        self._add("true")

    def part_from(self, student_id: str, issuer: str, subject: str) -> None:
        """What was sent for the student stays with the account, which is no longer theirs."""
        theirs = f"student = ? AND {_IN_LMS}"
        self._db.execute(
            f"""REPLACE INTO lti_left_scores SELECT lms_column, ?, stamped_at FROM lti_scores
                WHERE stamped_at IS NOT NULL AND {theirs}""",
            *(subject, student_id, issuer),
        )
        self._db.execute(f"DELETE FROM lti_scores WHERE {theirs}", student_id, issuer)

    def take_over(self, student_id: str, issuer: str, subject: str) -> None:
        """The account is now the student's, with any score that it holds."""
        left = f"lti_left_scores WHERE subject = ? AND {_IN_LMS}"
        self._db.execute(
            f"""REPLACE INTO lti_scores (lms_column, student, progress, stamped_at)
                SELECT lms_column, ?, 'outdated', stamped_at FROM {left}""",
            *(student_id, subject, issuer),
        )
        self._db.execute(f"DELETE FROM {left}", subject, issuer)
        self.add_student(student_id)

    def left_with(self) -> set[tuple[str, str]]:
        """The issuer and subject of each account that holds a score, and is nobody's."""
        query = """SELECT issuer, subject FROM lti_left_scores
                   JOIN lti_columns ON lti_columns.id = lms_column
                   JOIN lti_courses ON lti_courses.id = course"""
        return set(self._db.rows(query))

    def follow_rules(self, column_id: int, rules: object) -> None:
        """Queue the whole column if `rules` are not those under which it was last queued."""
        if self._db.value("SELECT rules FROM lti_columns WHERE id = ?", column_id) != pack(rules):
            with self._db.transaction():
                query = "UPDATE lti_columns SET rules = ? WHERE id = ?"
                self._db.execute(query, pack(rules), column_id)
                self._add("lti_columns.id = ?", column_id)

    def due(self, column_id: int, at: datetime, most: int) -> list[QueuedGrade]:
        clause = "lms_column = ? AND look_at <= ? ORDER BY look_at, student LIMIT ?"
        return self._select(clause, column_id, stamp(at), most)

    def troubled(self) -> list[QueuedGrade]:
        return self._select("progress IN ('failed', 'outdated') ORDER BY lms_column, student")

    def failures(self) -> int:
        return int(self._db.value("SELECT count(*) FROM lti_scores WHERE progress = 'failed'"))

    def progress(self, column_id: int) -> dict[str, Progress]:
        query = "SELECT student, progress FROM lti_scores WHERE lms_column = ?"
        return dict(self._db.rows(query, column_id))

    def begin(self, grade: QueuedGrade, stamped_at: datetime) -> None:
        """Before it goes out, so that after a kill it is not believed to have stayed in."""
        progress = "failed" if grade.progress == "failed" else "sending"
        self._set(grade, progress=progress, stamped_at=stamp(stamped_at))

    def settle(
        self,
        grade: QueuedGrade,
        progress: Progress,
        look_at: datetime | None = None,
        *,
        sent: LmsScore | None = None,
        trouble: Text | None = None,
    ) -> None:
        tries = grade.tries + 1 if progress == "failed" else 0
        with self._db.transaction():
            self._set(grade, progress=progress, tries=tries, trouble=pack(trouble))
            self._set(grade, sent=pack(sent or grade.sent))
            self._db.execute(
                """UPDATE lti_scores SET look_at = ?
                   WHERE (lms_column, student, revision) = (?, ?, ?)""",
                *(look_at and stamp(look_at), grade.column, grade.student, grade.revision),
            )

    def _add(self, condition: str, *values: object) -> None:
        self._db.execute(_QUEUE.format(condition), stamp(now()), *values)

    def _set(self, grade: QueuedGrade, **values: Any) -> None:
        fields = ", ".join(f"{name} = ?" for name in values)
        query = f"UPDATE lti_scores SET {fields} WHERE (lms_column, student) = (?, ?)"
        with self._db.transaction():
            self._db.execute(query, *values.values(), grade.column, grade.student)

    def _select(self, clause: str, *values: object) -> list[QueuedGrade]:
        rows = self._db.rows(
            f"""SELECT json_object('column', lms_column, 'student', student, 'revision', revision,
                'progress', progress, 'sent', json(CAST(sent AS TEXT)), 'stamped_at', stamped_at,
                'tries', tries, 'trouble', json(CAST(trouble AS TEXT)))
                FROM lti_scores WHERE {clause}""",
            *values,
        )
        return [unpack(row, QueuedGrade) for (row,) in rows]
