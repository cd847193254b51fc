"""Regrade requests: what a student asked about one item, and what staff answered."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

from grader.errors import UserError
from grader.gradebook.audit import Audit
from grader.gradebook.database import Database, pack, unpack
from grader.text import _


class Plea(Struct, frozen=True):
    item: str
    attempt: int
    reason: str
    at: datetime
    score: float  # as the student saw it
    out_of: float
    marker: str  # empty for a score that the checks gave


class Ruling(Struct, frozen=True):
    text: str
    who: str
    at: datetime
    score: float


class RegradeRequest(Struct, frozen=True):
    id: int
    assignment: str
    student: str
    question: Plea
    answer: Ruling | None


class Requests:
    def __init__(self, db: Database, audit: Audit) -> None:
        self._db = db
        self._audit = audit

    def all(self, assignment_id: str = "", student_id: str = "") -> list[RegradeRequest]:
        """Oldest first."""
        return self._select(
            "? IN ('', assignment) AND ? IN ('', student)", assignment_id, student_id
        )

    def open(self) -> list[RegradeRequest]:
        return self._select("answer IS NULL")

    def get(self, id: int) -> RegradeRequest:
        for request in self._select("id = ?", id):
            return request
        raise UserError(_("There is no regrade request {id}.", id=id))

    def add(self, assignment_id: str, student_id: str, question: Plea) -> RegradeRequest:
        with self._db.transaction():
            query = "INSERT INTO regrade_requests VALUES (NULL, ?, ?, ?, NULL)"
            id = self._db.execute(query, assignment_id, student_id, pack(question)).lastrowid
            request = self.get(id or 0)
            self._record(request, f"asked, at {question.score:g}", student_id, question.reason)
        return request

    def answer(self, request: RegradeRequest, answer: Ruling) -> RegradeRequest:
        with self._db.transaction():
            query = "UPDATE regrade_requests SET answer = ? WHERE id = ?"
            self._db.execute(query, pack(answer), request.id)
            what = f"answered: {request.question.score:g} -> {answer.score:g}"
            self._record(request, what, answer.who, answer.text)
            return self.get(request.id)

    def _record(self, request: RegradeRequest, what: str, who: str, why: str) -> None:
        self._audit.add(
            "regrade request",
            f"#{request.id} {request.question.item} {what}",
            assignment=request.assignment,
            student=request.student,
            who=who,
            why=why,
        )

    def _select(self, condition: str, *values: object) -> list[RegradeRequest]:
        query = f"SELECT * FROM regrade_requests WHERE {condition} ORDER BY id"
        return [
            RegradeRequest(
                id, assignment, student, unpack(question, Plea), answer and unpack(answer, Ruling)
            )
            for id, assignment, student, question, answer in self._db.rows(query, *values)
        ]
