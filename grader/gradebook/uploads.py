"""What each upload held, the key that it came with, and those that wait to be confirmed."""

from __future__ import annotations

from datetime import datetime

from grader.gradebook.blobs import Blobs
from grader.gradebook.database import Database, pack, stamp, unpack
from grader.intake.merging import Contents
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import Text


class Uploads:
    """An attempt has several uploads if the same work came again."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._blobs = Blobs(db)

    def add(self, attempt_id: int, contents: Contents, key: str = "") -> None:
        with self._db.transaction():
            query = "INSERT INTO uploads VALUES (NULL, ?, ?, ?)"
            self._db.execute(query, attempt_id, key or None, pack(contents))

    def by_key(self, assignment_id: str, student_id: str, key: str) -> tuple[int, Contents] | None:
        """The attempt that an upload with this key made, and what it held."""
        rows = self._db.rows(
            """SELECT attempt, contents FROM uploads JOIN attempts ON attempts.id = attempt
               WHERE +assignment = ?1 AND (student = ?2 OR author = ?2) AND key = ?3""",
            *(assignment_id, student_id, key),
        )
        return next(((id, unpack(contents, Contents)) for id, contents in rows), None)

    def contents(self, attempt_id: int) -> Contents:
        """Of the attempt's last upload. Work that came in another way came whole."""
        query = "SELECT contents FROM uploads WHERE attempt = ? ORDER BY id DESC LIMIT 1"
        if stored := self._db.value(query, attempt_id):
            return unpack(stored, Contents)
        names = self._db.rows("SELECT name FROM files WHERE attempt = ? ORDER BY name", attempt_id)
        work = self._db.value("SELECT hash FROM attempts WHERE id = ?", attempt_id)
        return Contents(work, [name for (name,) in names])

    def hold(
        self, assignment_id: str, student_id: str, key: str, upload: Submission, arrived: datetime
    ) -> None:
        """One for each student and assignment: the next takes its place."""
        with self._db.transaction():
            self.discard_held(assignment_id, student_id)
            self._db.execute(
                "INSERT INTO held_uploads VALUES (?, ?, ?, ?, ?)",
                *(assignment_id, student_id, key, stamp(arrived)),
                pack((upload.notes, dict(upload.unread))),
            )
            for name, content in upload.contents.items():
                file = (assignment_id, student_id, name, self._blobs.add(name, content))
                self._db.execute("INSERT INTO held_files VALUES (?, ?, ?, ?)", *file)

    def held(
        self, assignment_id: str, student_id: str, key: str
    ) -> tuple[Submission, datetime] | None:
        rows = self._db.rows(
            "SELECT work, arrived FROM held_uploads WHERE (assignment, student, key) = (?, ?, ?)",
            *(assignment_id, student_id, key),
        )
        for work, arrived in rows:
            fields = unpack(work, tuple[tuple[Note, ...], dict[str, Text]])
            files = self._blobs.files(self._held_files(assignment_id, student_id))
            return Submission(files, *fields), datetime.fromisoformat(arrived)
        return None

    def discard_held(self, assignment_id: str, student_id: str) -> None:
        with self._db.transaction():
            files = self._held_files(assignment_id, student_id)
            query = "DELETE FROM held_uploads WHERE assignment = ? AND student = ?"
            self._db.execute(query, assignment_id, student_id)
            for _name, digest in files:
                self._blobs.drop_if_unused(digest)

    def _held_files(self, assignment_id: str, student_id: str) -> list[tuple[str, str]]:
        query = "SELECT name, blob FROM held_files WHERE assignment = ? AND student = ?"
        return self._db.rows(query, assignment_id, student_id)
