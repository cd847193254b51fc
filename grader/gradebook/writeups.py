"""Each attempt's write-up, and the key under which its marks are stored."""

from __future__ import annotations

from grader.gradebook.attempts import Attempts
from grader.gradebook.database import Database, unpack
from grader.gradebook.records import Attempt, ItemOutline, ItemScore
from grader.gradebook.rules import Rules
from grader.intake.handed_out import HandedOut
from grader.intake.writeup import ExpectedWriteup, Writeup, find_writeup


class Writeups:
    def __init__(self, db: Database, attempts: Attempts, rules: Rules) -> None:
        self._db = db
        self._attempts = attempts
        self._rules = rules

    def read(self, attempt: Attempt, item: ItemOutline) -> Writeup:
        return self._read(attempt.id, self._expected(attempt, item))

    def work(self, attempt: Attempt, item: ItemOutline) -> str:
        """The key in the attempt's newest result, which is the one that its grade goes by."""
        return self._stored(attempt, item).get(attempt.id) or self.work_for_result(attempt, item)

    def work_for_result(self, attempt: Attempt, item: ItemOutline) -> str:
        """The write-up's hash, unless the same write-up was marked under another key.

        So a mark outlasts an edit of the handout, and a release that reads more kinds of file.
        """
        expected = self._expected(attempt, item)
        own = self._read(attempt.id, expected)
        rows = self._db.rows(
            "SELECT work FROM marks WHERE assignment = ? AND student = ? AND item = ?",
            *(attempt.assignment, attempt.student, item.id),
        )
        if not (marked := {work for (work,) in rows}):
            return own.hash
        stored = {id: work for id, work in self._stored(attempt, item).items() if work in marked}
        if attempt.id in stored or own.hash in marked:
            return stored.get(attempt.id, own.hash)
        same = (
            key for id, key in stored.items() if self._read(id, expected).reading == own.reading
        )
        return next(same, own.hash)

    def _read(self, attempt_id: int, expected: ExpectedWriteup) -> Writeup:
        return find_writeup(self._attempts.submission(attempt_id), expected)

    def _expected(self, attempt: Attempt, item: ItemOutline) -> ExpectedWriteup:
        files = {each.file for each in self._rules.outline(attempt.assignment).items}
        given = HandedOut(frozenset(item.given)).plus((item.file, each) for each in item.starters)
        return ExpectedWriteup(item.file, given, tuple(files - {"", item.file}))

    def _stored(self, attempt: Attempt, item: ItemOutline) -> dict[int, str]:
        """The keys of all the student's graded attempts."""
        rows = self._db.rows(
            """SELECT attempt, items FROM attempts JOIN results ON attempt = attempts.id
               WHERE assignment = ? AND student = ? ORDER BY results.id""",
            *(attempt.assignment, attempt.student),
        )
        return {
            id: score.work
            for id, items in rows
            for score in unpack(items, list[ItemScore])
            if score.id == item.id
        }
