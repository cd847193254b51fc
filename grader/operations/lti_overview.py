"""How the class stands with its LMS, for the page and the command alike."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from grader.gradebook import Gradebook, Student
from grader.gradebook.lti import LmsAccount, LmsCourse, LmsCourses, Registration, Registrations
from grader.gradebook.passback import LmsColumn, LmsColumns, ScoreQueue
from grader.operations.context import fingerprint
from grader.operations.lti_people import waiting_accounts
from grader.text import Text, _

_OUTDATED = _(
    "The LMS may hold a grade that is not their final grade here. It is replaced when there is "
    "one. If there will be none, correct it in the LMS."
)


@dataclass(frozen=True)
class ColumnState:
    column: LmsColumn
    course: LmsCourse
    sent: int
    held: int
    failed: int
    troubles: dict[Text, list[str]]  # students' ids, by what is wrong


@dataclass(frozen=True)
class LmsOverview:
    registrations: list[Registration]
    courses: list[LmsCourse]
    columns: list[ColumnState]
    waiting: list[tuple[LmsAccount, Student | None]]

    @property
    def seen(self) -> str:
        return fingerprint(self.waiting)


def overview(book: Gradebook) -> LmsOverview:
    queue, columns = ScoreQueue(book.db), []
    with book.db.snapshot():
        courses = {each.id: each for each in LmsCourses(book.db).all()}
        troubles: dict[int, dict[Text, list[str]]] = defaultdict(lambda: defaultdict(list))
        for each in queue.troubled():
            troubles[each.column][each.trouble or _OUTDATED].append(each.student)
        for column in LmsColumns(book.db).all():
            counts = queue.counts(column.id)
            sent, failed = counts.get("sent", 0), counts.get("failed", 0)
            figures = sent, sum(counts.values()) - sent - failed, failed
            columns.append(
                ColumnState(column, courses[column.course], *figures, troubles[column.id])
            )
        registrations = Registrations(book.db).all()
        return LmsOverview(registrations, list(courses.values()), columns, waiting_accounts(book))


def needs_attention(book: Gradebook) -> int:
    """How many grades failed, and how many courses are in trouble."""
    failed = ScoreQueue(book.db).failures()
    return failed + sum(bool(each.trouble) for each in LmsCourses(book.db).connected())
