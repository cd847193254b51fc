"""What is new to a student: how each assignment differs from when they last looked at it.

Only what they are shown is compared, so that no draft or withheld verdict can make news.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from grader.gradebook.database import Database, pack, unpack
from grader.gradebook.policy import Grade
from grader.gradebook.requests import RegradeRequest
from grader.text import Text, _


class Sight(Struct, frozen=True):
    """One assignment as its student sees it."""

    due: datetime | None = None
    attempt_limit: int | None = None
    released: bool = False
    excused: bool = False
    team: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()  # a hash of each score that staff gave, with its comment
    answered: tuple[int, ...] = ()  # regrade requests
    counts: int | None = None  # the attempt, once it is graded
    score: float = 0
    from_teammate: int | None = None  # the last attempt that another member handed in


def sight_of(
    shown: Grade, requests: Iterable[RegradeRequest], team: Iterable[str], at: datetime
) -> Sight:
    items = (item for each in shown.standings for item in each.items)
    marks = {(e.id, e.score, e.comment) for e in items if e.decided_by != "checks"}
    if whole := shown.override:
        marks.add((whole.item, shown.score, whole.comment))
    counted = shown.counted
    theirs = [e.attempt for e in shown.standings if e.attempt.author not in ("", shown.student.id)]
    return Sight(
        due=shown.due,
        attempt_limit=shown.attempt_limit,
        released=shown.terms.is_released(at),
        excused=shown.state == "excused",
        team=tuple(team),
        marks=tuple(sorted(hashlib.sha256(pack(mark)).hexdigest()[:16] for mark in marks)),
        answered=tuple(each.id for each in requests if each.answer),
        counts=counted.attempt.id if counted and counted.state != "ungraded" else None,
        score=shown.score,
        from_teammate=theirs[-1].id if theirs and shown.team else None,
    )


def news_of(shown: Grade, before: Sight | None, now: Sight, at: datetime) -> Iterator[Text]:
    """With no sight from `before`, all is new that sets them apart from the class."""
    if before is None:
        if shown.terms.settings.opens and not (shown.standings or shown.terms.is_closed(at)):
            yield _("This assignment has opened.")
        before = Sight(shown.terms.settings.due, shown.terms.settings.attempt_limit)
    if now.due != before.due:
        yield _("Your deadline has changed.")
    if now.attempt_limit != before.attempt_limit:
        yield _("Your number of attempts has changed.")
    if now.team != before.team:
        yield _("Your team has changed.") if before.team else _("You are in a team.")
    if now.from_teammate not in (None, before.from_teammate):
        yield _("A teammate has handed in work.")
    if now.excused != before.excused:
        yield _("You are excused.") if now.excused else _("You are not excused any more.")
    about_score = []
    if now.released and not before.released and shown.standings:
        about_score.append(_("The results are released."))
    if set(now.marks) - set(before.marks):
        about_score.append(_("Staff have marked your work, or commented on it."))
    if set(now.answered) - set(before.answered):
        about_score.append(_("Your regrade request has an answer."))
    if not about_score and now.counts == before.counts and now.score != before.score:
        about_score.append(_("Your score has changed."))
    yield from about_score


class Sights:
    """What each student saw last."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def last(self, assignment_id: str, student_id: str) -> Sight | None:
        query = "SELECT content FROM sights WHERE student = ? AND assignment = ?"
        content = self._db.value(query, student_id, assignment_id)
        return unpack(content, Sight) if content else None

    def put(self, assignment_id: str, student_id: str, sight: Sight) -> None:
        query = "REPLACE INTO sights VALUES (?, ?, ?)"
        self._db.execute(query, student_id, assignment_id, pack(sight))
