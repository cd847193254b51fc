"""Every attempt with its files. One that has no current result is waiting to be graded."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from grader.gradebook.audit import Audit
from grader.gradebook.blobs import Blobs
from grader.gradebook.database import Database, now, pack, stamp, unpack
from grader.gradebook.records import Alias, Attempt, in_order
from grader.gradebook.times import time_zone
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import Text

_COLUMNS = """id, student, assignment, hash, recorded_at, submitted_at, marked_late, source,
              language, original_names, problem"""
_ZONE = """(SELECT json_extract(CAST(settings AS TEXT), '$.zone') FROM assignments
            WHERE assignments.id = attempts.assignment)"""
_WAITS = """? IN ('', assignment) AND NOT EXISTS (
    SELECT 1 FROM results WHERE attempt = attempts.id AND NOT (? AND has_error)
    AND (counts AND NOT is_outdated
        OR version = (SELECT next_version FROM assignments WHERE id = attempts.assignment)))"""


class Attempts:
    def __init__(self, db: Database, audit: Audit) -> None:
        self._db = db
        self._audit = audit
        self._blobs = Blobs(db)

    def add(
        self,
        assignment_id: str,
        student_id: str,
        submission: Submission,
        *,
        source: str,
        submitted_at: datetime | None = None,
        marked_late: bool = False,
        language: str = "en",
        original_names: Sequence[str] = (),
        alias: Alias | None = None,
        problem: Text | None = None,
    ) -> Attempt:
        """Record an attempt, durably.

        For an upload that cannot be read, give its `problem`, and as `submission` whatever is
        worth keeping (its raw bytes, or no files). `alias` is the name that it came under.
        """
        with self._db.transaction():
            attempt_id = self._db.execute(
                f"INSERT INTO attempts ({_COLUMNS}, alias, notes) VALUES (NULL{', ?' * 12})",
                *(student_id, assignment_id, submission.hash, stamp(now())),
                *(submitted_at and stamp(submitted_at), marked_late, source, language),
                *(pack(original_names), pack(problem), pack(alias)),
                pack((submission.notes, submission.unread)),
            ).lastrowid
            for name, content in submission.contents.items():
                digest = self._blobs.add(name, content)
                self._db.execute("INSERT INTO files VALUES (?, ?, ?)", attempt_id, name, digest)
            return self._select("WHERE id = ?", attempt_id)[0]

    def find(self, attempt_id: int) -> Attempt | None:
        return next(iter(self._select("WHERE id = ?", attempt_id)), None)

    def history(self, assignment_id: str, student_id: str) -> list[Attempt]:
        """Oldest first. Work is unchanged if the last one has its hash."""
        return in_order(self.between(assignment_id, student_id, student_id))

    def handed_in_by(self, assignment_id: str, student_id: str) -> list[Attempt]:
        """As `history`, with those that have become their team's, and without copies."""
        clause = "WHERE +assignment = ?1 AND (student = ?2 OR author = ?2) AND copy_of IS NULL"
        return in_order(self._select(clause, assignment_id, student_id))

    def between(self, assignment_id: str, first: str, last: str) -> list[Attempt]:
        """The attempts of a range of student ids."""
        clause = "WHERE assignment = ? AND student BETWEEN ? AND ?"
        return self._select(clause, assignment_id, first, last)

    def new_after(self, assignment_id: str, due: datetime, first: str, last: str) -> list[Attempt]:
        """Readable work of a range of ids and of their teams, where it first came after `due`."""
        found = self._select(
            """WHERE assignment = ?1 AND problem = ?2
               AND student IN (SELECT id FROM students WHERE id BETWEEN ?3 AND ?4
                   UNION SELECT team FROM team_members WHERE student BETWEEN ?3 AND ?4)
               AND (submitted_at > ?5 OR submitted_at NOT LIKE '%+00:00')
               AND NOT EXISTS (SELECT 1 FROM attempts AS same WHERE same.assignment = ?1
                   AND (same.student, same.hash) = (attempts.student, attempts.hash)
                   AND same.submitted_at < attempts.submitted_at)""",
            *(assignment_id, pack(None), first, last, stamp(due)),
        )
        return [each for each in found if each.submitted_at and each.submitted_at > due]

    def authors(self, assignment_id: str) -> set[str]:
        """The ids of those who handed something in."""
        query = "SELECT DISTINCT student FROM attempts WHERE assignment = ?"
        return {id for (id,) in self._db.rows(query, assignment_id)}

    def queue(self, assignment_id: str = "", *, with_errors: bool = False) -> list[Attempt]:
        """Attempts with no result, or an outdated one, in order of arrival.

        `with_errors` adds those on which the grader itself failed.
        """
        return self._select(f"WHERE {_WAITS} ORDER BY id", assignment_id, with_errors)

    def waiting(self, assignment_id: str) -> list[int]:
        """Only the ids of that queue, errors included, with identical work side by side."""
        query = f"SELECT id FROM attempts WHERE {_WAITS} ORDER BY hash, id"
        return [id for (id,) in self._db.execute(query, assignment_id, True)]

    def is_waiting(self, attempt_id: int) -> bool:
        query = f"SELECT 1 FROM attempts WHERE id = ? AND {_WAITS}"
        return bool(self._db.value(query, attempt_id, "", True))

    def submission(self, attempt_id: int) -> Submission:
        """Its large files are read from the gradebook when they are asked for."""
        named = self._db.rows("SELECT name, blob FROM files WHERE attempt = ?", attempt_id)
        files = self._blobs.files(named)
        notes = self._db.value("SELECT notes FROM attempts WHERE id = ?", attempt_id)
        return Submission(files, *unpack(notes, tuple[tuple[Note, ...], dict[str, Text]]))

    def file_names(self, attempt_id: int) -> list[str]:
        return [n for (n,) in self._db.rows("SELECT name FROM files WHERE attempt = ?", attempt_id)]

    def after(self, attempt_id: int) -> list[Attempt]:
        return self._select("WHERE id > ? ORDER BY id", attempt_id)

    def set_original_names(self, attempt_id: int, names: Sequence[str]) -> None:
        """The same work came again under other names, and feedback must go back under those."""
        with self._db.transaction():
            query = "UPDATE attempts SET original_names = ? WHERE id = ?"
            self._db.execute(query, pack(names), attempt_id)

    def set_language(self, attempt_id: int, language: str) -> None:
        """The language of its report."""
        with self._db.transaction():
            self._db.execute("UPDATE attempts SET language = ? WHERE id = ?", language, attempt_id)

    def set_time(self, attempt: Attempt, moment: datetime, *, who: str, why: str = "") -> None:
        """Say when an attempt was handed in."""
        with self._db.transaction():
            query = "UPDATE attempts SET submitted_at = ? WHERE id = ?"
            self._db.execute(query, stamp(moment), attempt.id)
            old = stamp(attempt.submitted_at) if attempt.submitted_at else "null"
            self._audit.add(
                "time",
                f"attempt {attempt.id}: {old} -> {stamp(moment)}",
                assignment=attempt.assignment,
                student=attempt.student,
                who=who,
                why=why,
            )

    def _select(self, clause: str, *values: object) -> list[Attempt]:
        columns = f"{_COLUMNS}, copy_of, was_brought, author, {_ZONE}"
        rows = self._db.rows(f"SELECT {columns} FROM attempts {clause}", *values)
        return [_attempt(row) for row in rows]


def _attempt(row: Any) -> Attempt:
    id, student, assignment, hash, recorded, submitted, late, source, language, *rest = row
    names, problem, copy_of, was_brought, author, zone = rest
    moment = submitted and datetime.fromisoformat(submitted)
    if moment and not moment.tzinfo:  # by a platform's clock
        moment = moment.replace(tzinfo=time_zone(zone or "UTC")).astimezone(UTC)
    return Attempt(
        id,
        student,
        assignment,
        hash,
        recorded_at=datetime.fromisoformat(recorded),
        submitted_at=moment,
        marked_late=bool(late),
        source=source,
        language=language,
        original_names=unpack(names, tuple[str, ...]),
        problem=None if problem == b"null" else unpack(problem, Text),
        copy_of=copy_of,
        brought_by=author if was_brought else "",
        author=author or "",
    )
