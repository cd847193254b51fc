"""What the checks found, for each attempt and version of the assignment."""

from __future__ import annotations

import zlib

import msgspec
from msgspec import Struct

from grader.gradebook.database import Database, now, pack, stamp
from grader.gradebook.records import Attempt, ItemScore
from grader.gradebook.rules import Rules
from grader.gradebook.writeups import Writeups
from grader.result import Result, total

_CURRENT = """attempts JOIN assignments ON assignments.id = attempts.assignment
    JOIN results ON results.attempt = attempts.id AND results.version = assignments.version"""
_ITEMS = msgspec.json.Decoder(list[ItemScore])


class Move(Struct, frozen=True):
    """An attempt whose automatic score changed when it was graded again."""

    student: str
    attempt: int
    before: float
    after: float


class Results:
    def __init__(self, db: Database, writeups: Writeups, rules: Rules) -> None:
        self._db = db
        self._writeups = writeups
        self._rules = rules

    def save(self, attempt: Attempt, result: Result) -> None:
        """File a result under its `course_version`, or the current version if it names none."""
        outline = self._rules.outline(attempt.assignment)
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
            )
            for item in result.items
        ]
        version = result.course_version or outline.version
        body = zlib.compress(result.dump(), level=1)
        with self._db.transaction():
            result_id = self._db.execute(
                "REPLACE INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                *(attempt.id, version, stamp(now()), result.score, result.has_error, pack(items)),
            ).lastrowid
            self._db.execute("INSERT INTO result_bodies VALUES (?, ?)", result_id, body)
            query = "UPDATE regrades SET is_done = ? WHERE attempt = ?"
            self._db.execute(query, not result.has_error, attempt.id)

    def load(self, attempt_id: int) -> Result | None:
        """The current result, as the checks left it."""
        body = self._db.value(
            f"""SELECT compressed FROM {_CURRENT} JOIN result_bodies ON result = results.id
                WHERE attempts.id = ?""",
            attempt_id,
        )
        return Result.load(zlib.decompress(body)) if body else None

    def scores(self, assignment_id: str, first: str, last: str) -> dict[int, list[ItemScore]]:
        """Current item scores by attempt, for a range of student ids."""
        rows = self._db.rows(
            f"""SELECT attempts.id, items FROM {_CURRENT}
                WHERE assignment = ? AND student BETWEEN ? AND ?""",
            *(assignment_id, first, last),
        )
        return {attempt_id: _ITEMS.decode(items) for attempt_id, items in rows}

    def ask_for_regrade(self, assignment_id: str) -> None:
        """Every result is to be made again. An unfinished regrade keeps its earlier scores."""
        with self._db.transaction():
            self._db.execute(
                f"""INSERT INTO regrades SELECT attempts.id, score, 0 FROM {_CURRENT}
                    WHERE assignment = ? AND NOT has_error
                    ON CONFLICT (attempt) DO UPDATE SET is_done = 0""",
                assignment_id,
            )

    def to_regrade(self, assignment_id: str) -> list[int]:
        """The ids of the attempts, with identical work side by side."""
        query = """SELECT id FROM regrades JOIN attempts ON id = attempt
                   WHERE assignment = ? AND NOT is_done ORDER BY hash, id"""
        return [id for (id,) in self._db.rows(query, assignment_id)]

    def finish_regrade(self, assignment_id: str) -> list[Move]:
        """What has moved, by student. Attempts that are still to do stay for the next run."""
        with self._db.transaction():
            done = self._db.rows(
                f"""SELECT student, attempts.id, score_before, score FROM {_CURRENT}
                    JOIN regrades ON regrades.attempt = attempts.id
                    WHERE assignment = ? AND is_done ORDER BY 1, 2""",
                assignment_id,
            )
            for _student, attempt, *_scores in done:
                self._db.execute("DELETE FROM regrades WHERE attempt = ?", attempt)
        moves = (Move(who, attempt, total([old]), total([new])) for who, attempt, old, new in done)
        return [move for move in moves if move.before != move.after]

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
                    FROM {_CURRENT} WHERE assignment = ?
                ) WHERE coalesce(previous, newest_other) != score ORDER BY 1, 2""",
            assignment_id,
        )
        return [
            Move(student, attempt, total([other if previous is None else previous]), total([after]))
            for student, attempt, other, previous, after in rows
        ]
