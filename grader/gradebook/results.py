"""What the checks found, for each attempt and version of the assignment."""

from __future__ import annotations

import zlib

import msgspec
from msgspec.structs import replace

from grader.gradebook.attempts import Attempts
from grader.gradebook.database import Database, now, pack, stamp
from grader.gradebook.records import Attempt, ItemScore
from grader.gradebook.regrades import Move, Regrades
from grader.gradebook.rules import Rules
from grader.gradebook.versions import Versions
from grader.gradebook.writeups import Writeups
from grader.result import Result, total
from grader.sandbox.pictures import saved_pictures

_CURRENT = """attempts JOIN assignments ON assignments.id = attempts.assignment
    JOIN results ON results.attempt = attempts.id AND results.counts"""
_COUNTS = "SELECT counts FROM results WHERE attempt = ? AND version = ?"
_ITEMS = msgspec.json.Decoder(list[ItemScore])


class Results:
    def __init__(
        self,
        db: Database,
        attempts: Attempts,
        writeups: Writeups,
        rules: Rules,
        versions: Versions,
        regrades: Regrades,
    ) -> None:
        self._db = db
        self._attempts = attempts
        self._writeups = writeups
        self._rules = rules
        self._versions = versions
        self._regrades = regrades

    def is_wanted(self, attempt_id: int) -> bool:
        """False once staff have called off the regrade for which it was being graded."""
        return self._attempts.is_waiting(attempt_id) or self._regrades.wants(attempt_id)

    def save(self, attempt: Attempt, result: Result) -> None:
        """File a result under its `course_version`, or the newest version if it names none.

        One that staff asked for in a regrade waits for them.
        """
        current = self._rules.outline(attempt.assignment)
        outline = self._versions.held(attempt.assignment) or current
        reviewed = (item for item in outline.items if item.criteria)
        writeups = {item.id: self._writeups.work_for_result(attempt, item) for item in reviewed}
        items = [
            ItemScore(
                item.id,
                item.status,
                item.score,
                item.max_score,
                item.hidden,
                tuple(item.mistakes),
                work=writeups.get(item.id, attempt.hash),
                lacks_code=bool(result.code_problem and item.checks and item.status != "passed"),
                variants=(result.variant, *result.other_variants) if result.variant else (),
            )
            for item in result.items
        ]
        version = result.course_version or outline.version
        stored = replace(result, pictures=[]) if result.pictures_from else result
        body = zlib.compress(stored.dump(), level=1)
        row = version, result.score, result.has_error, pack(items), body
        is_newest = version == outline.version
        with self._db.transaction():
            if is_newest and self._regrades.wants(attempt.id):
                self._regrades.propose(attempt.id, *row)
            else:
                self._store(attempt.id, *row, counts=is_newest and outline.shape == current.shape)

    def apply_regrade(self, assignment_id: str) -> None:
        with self._db.transaction():
            for id in self._regrades.attempts(assignment_id):
                self._store(id, *self._regrades.proposed(id), counts=True)
            self._regrades.discard(assignment_id)

    def _store(
        self,
        attempt_id: int,
        version: str,
        score: float,
        has_error: bool,
        items: bytes,
        body: bytes,
        *,
        counts: bool,
    ) -> None:
        if counts:
            self._db.execute("UPDATE results SET counts = 0 WHERE attempt = ?", attempt_id)
        elif self._db.value(_COUNTS, attempt_id, version):
            return  # a worker with an old course must not take away the result that stands
        result_id = self._db.execute(
            "REPLACE INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)",
            *(attempt_id, version, stamp(now()), score, has_error, items, counts),
        ).lastrowid
        self._db.execute("INSERT INTO result_bodies VALUES (?, ?)", result_id, body)

    def load(self, attempt_id: int) -> Result | None:
        """The current result, as the checks left it."""
        body = self._db.value(
            f"""SELECT compressed FROM {_CURRENT} JOIN result_bodies ON result = results.id
                WHERE attempts.id = ?""",
            attempt_id,
        )
        return Result.load(zlib.decompress(body)) if body else None

    def load_with_pictures(self, attempt_id: int) -> Result | None:
        """They are stored once, in the notebook."""
        result = self.load(attempt_id)
        if result and result.pictures_from:
            notebook = self._attempts.submission(attempt_id).files[result.pictures_from]
            result.pictures = saved_pictures(notebook)
        return result

    def scores(self, assignment_id: str, first: str, last: str) -> dict[int, list[ItemScore]]:
        """Current item scores by attempt, for a range of student ids."""
        rows = self._db.rows(
            f"""SELECT attempts.id, items FROM {_CURRENT}
                WHERE assignment = ? AND student BETWEEN ? AND ?""",
            *(assignment_id, first, last),
        )
        return {attempt_id: _ITEMS.decode(items) for attempt_id, items in rows}

    def moved(self, assignment_id: str) -> list[Move]:
        """Attempts that score otherwise than under the version before, by student."""
        rows = self._db.rows(
            f"""SELECT * FROM (
                    SELECT student, attempts.id, (
                        SELECT score FROM results AS old
                        WHERE old.attempt = attempts.id AND old.id != results.id
                        ORDER BY old.id DESC LIMIT 1
                    ) AS newest_other, (
                        SELECT score FROM results AS old
                        WHERE old.attempt = attempts.id AND old.version = previous_version
                    ) AS previous, score
                    FROM {_CURRENT} WHERE assignment = ? AND NOT is_outdated
                    AND results.version = assignments.version
                ) WHERE coalesce(previous, newest_other) != score ORDER BY 1, 2""",
            assignment_id,
        )
        return [
            Move(student, attempt, total([other if previous is None else previous]), total([after]))
            for student, attempt, other, previous, after in rows
        ]
