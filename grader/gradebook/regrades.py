"""Grading stored work again at staff's wish. The new results wait here until they are applied."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from grader.gradebook.database import Database, unpack
from grader.gradebook.records import ItemScore
from grader.result import total

_THEIRS = "regrades JOIN attempts ON attempts.id = regrades.attempt WHERE assignment = ?"
_OF_ASSIGNMENT = "attempt IN (SELECT id FROM attempts WHERE assignment = ?)"


class Move(Struct, frozen=True):
    """An attempt whose automatic score changed when it was graded again."""

    student: str
    attempt: int
    before: float
    after: float


class RegradeProgress(Struct, frozen=True):
    asked: int  # attempts; 0 if there is no regrade
    done: int
    at_once: bool  # it is to be applied without anyone looking

    @property
    def is_ready(self) -> bool:
        return 0 < self.asked == self.done


class Regrades:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ask(self, assignment_id: str, *, at_once: bool = False) -> None:
        """Every result is to be made again, but for those that are in the queue anyway."""
        with self._db.transaction():
            self._db.execute(
                f"""REPLACE INTO regrades (attempt, at_once) SELECT attempt, ? FROM results
                    WHERE counts AND NOT (has_error OR is_outdated) AND {_OF_ASSIGNMENT}""",
                *(at_once, assignment_id),
            )

    def progress(self, assignment_id: str) -> RegradeProgress:
        query = f"SELECT count(*), count(version), max(at_once) FROM {_THEIRS}"
        asked, done, at_once = self._db.rows(query, assignment_id)[0]
        return RegradeProgress(asked, done, bool(at_once))

    def to_do(self, assignment_id: str) -> list[int]:
        """The ids of the attempts, with identical work side by side."""
        query = f"SELECT id FROM {_THEIRS} AND version IS NULL ORDER BY hash, id"
        return [id for (id,) in self._db.rows(query, assignment_id)]

    def wants(self, attempt_id: int) -> bool:
        query = "SELECT 1 FROM regrades WHERE attempt = ? AND version IS NULL"
        return bool(self._db.value(query, attempt_id))

    def propose(self, attempt_id: int, *row: object) -> None:
        with self._db.transaction():
            self._db.execute(
                """UPDATE regrades SET (version, score, has_error, items, compressed) =
                   (?, ?, ?, ?, ?) WHERE attempt = ?""",
                *(*row, attempt_id),
            )

    def proposed(self, attempt_id: int) -> Any:
        """The row that `propose` was given."""
        query = (
            "SELECT version, score, has_error, items, compressed FROM regrades WHERE attempt = ?"
        )
        return self._db.rows(query, attempt_id)[0]

    def attempts(self, assignment_id: str) -> list[int]:
        return [id for (id,) in self._db.rows(f"SELECT id FROM {_THEIRS}", assignment_id)]

    def scores(self, assignment_id: str) -> dict[int, list[ItemScore]]:
        """By attempt, the item scores that applying it would bring into force."""
        rows = self._db.rows(
            f"""SELECT attempt, items FROM results WHERE {_OF_ASSIGNMENT}
                AND version = (SELECT next_version FROM assignments WHERE id = ?1)""",
            assignment_id,
        )
        rows += self._db.rows(f"SELECT id, items FROM {_THEIRS} AND items NOT NULL", assignment_id)
        return {id: unpack(items, list[ItemScore]) for id, items in rows}

    def moves(self, assignment_id: str) -> list[Move]:
        rows = self._db.rows(
            f"""SELECT student, id, (SELECT score FROM results WHERE attempt = attempts.id
                AND counts), score FROM {_THEIRS} AND score NOT NULL ORDER BY 1, 2""",
            assignment_id,
        )
        moves = (Move(who, id, total([old or 0]), total([new])) for who, id, old, new in rows)
        return [move for move in moves if move.before != move.after]

    def discard(self, assignment_id: str) -> bool:
        with self._db.transaction():
            query = f"DELETE FROM regrades WHERE {_OF_ASSIGNMENT}"
            return bool(self._db.execute(query, assignment_id).rowcount)
