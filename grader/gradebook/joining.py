"""The decisions about two ids that turn out to be one student. None is lost."""

from __future__ import annotations

import msgspec

from grader.errors import UserError
from grader.gradebook.database import Database, pack, unpack
from grader.gradebook.records import Allowance, Override, Review
from grader.text import _


def join_decisions(db: Database, stranger_id: str, student_id: str) -> None:
    """Move the stranger's marks and allowances to the student."""
    _join_marks(db, stranger_id, student_id)
    _join_allowances(db, stranger_id, student_id)
    for table in ("marks", "allowances"):
        db.execute(f"DELETE FROM {table} WHERE student = ?", stranger_id)


def _join_marks(db: Database, stranger_id: str, student_id: str) -> None:
    for assignment_id, kind, item_id, work, theirs, ours in db.rows(
        """SELECT assignment, kind, item, work, theirs.content, ours.content FROM marks AS theirs
           LEFT JOIN (SELECT * FROM marks WHERE student = ?) AS ours
           USING (assignment, kind, item, work) WHERE theirs.student = ?""",
        *(student_id, stranger_id),
    ):
        if ours and _scores(theirs).items() <= _scores(ours).items():
            continue
        if ours and not _scores(ours).items() <= _scores(theirs).items():
            message = _(
                "Staff gave `{stranger}` and `{id}` different scores for the same work ({place}). "
                "Make them agree, or remove one, and try again.",
                stranger=stranger_id,
                id=student_id,
                place=f"{assignment_id} {item_id}".strip(),
            )
            raise UserError(message)
        query = "REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)"
        db.execute(query, assignment_id, student_id, kind, item_id, work, theirs)


def _scores(content: bytes) -> dict[str, float | None]:
    mark: Review | Override = msgspec.json.decode(content, type=Review | Override)
    return dict(mark.earned) if isinstance(mark, Review) else {mark.item: mark.score}


def _join_allowances(db: Database, stranger_id: str, student_id: str) -> None:
    """The student gets the more generous of each."""
    both = "FROM allowances WHERE assignment = ? AND student IN (?, ?)"
    for (id,) in db.rows("SELECT assignment FROM allowances WHERE student = ?", stranger_id):
        rows = db.rows(f"SELECT content {both}", id, stranger_id, student_id)
        given = [unpack(content, Allowance) for (content,) in rows]
        joined = most_generous(given)
        db.execute("REPLACE INTO allowances VALUES (?, ?, ?)", id, student_id, pack(joined))


def most_generous(given: list[Allowance]) -> Allowance:
    return Allowance(
        due=max((each.due for each in given if each.due), default=None),
        extra_attempts=max(each.extra_attempts for each in given),
        excused=any(each.excused for each in given),
        any_numbers=any(each.any_numbers for each in given),
    )
