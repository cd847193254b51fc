"""How the class stands with its LMS, for the page and the command alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

from grader.gradebook import Gradebook, Student
from grader.gradebook.lti import LmsCourse, LmsCourses, Registration, Registrations
from grader.gradebook.lti_members import LmsAccount, Members
from grader.gradebook.passback import LmsColumn, LmsColumns, ScoreQueue
from grader.operations.context import fingerprint
from grader.operations.lti_groups import LmsGroups, lms_groups
from grader.operations.lti_people import waiting_accounts
from grader.text import Text, _, listed

MISGRADED = _("While wrongly linked, it was sent a grade. The LMS still has that.")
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
    unreached: dict[Text, list[str]]  # students whose grades go to no column
    waiting: list[tuple[LmsAccount, Student | None]]
    misgraded: set[tuple[str, str]]  # waiting accounts that were sent somebody's grade
    groups: LmsGroups

    @property
    def seen(self) -> str:
        return fingerprint(self.waiting)

    @property
    def groups_seen(self) -> str:
        return fingerprint(self.groups)


def overview(book: Gradebook) -> LmsOverview:
    queue, columns = ScoreQueue(book.db), []
    with book.db.snapshot():
        courses = {each.id: each for each in LmsCourses(book.db).all()}
        troubles: dict[int, dict[Text, list[str]]] = defaultdict(lambda: defaultdict(list))
        for each in queue.troubled():
            troubles[each.column][each.trouble or _OUTDATED].append(each.student)
        students = {id: set(Members(book.db).students_in(id)) for id in courses}
        reached: dict[str, set[str]] = defaultdict(set)
        for column in LmsColumns(book.db).all():
            reached[column.assignment] |= students[column.course]
            progress = queue.progress(column.id)
            counts = Counter(progress.get(id) for id in students[column.course])
            sent, failed = counts["sent"], counts["failed"]
            figures = sent, counts.total() - sent - failed, failed
            columns.append(
                ColumnState(column, courses[column.course], *figures, troubles[column.id])
            )
        return LmsOverview(
            registrations=Registrations(book.db).all(),
            courses=list(courses.values()),
            columns=columns,
            unreached=_unreached(book, reached),
            waiting=waiting_accounts(book),
            misgraded=queue.left_with(),
            groups=lms_groups(book),
        )


def _unreached(book: Gradebook, reached: dict[str, set[str]]) -> dict[Text, list[str]]:
    roster = [each.id for each in book.roster.people() if each.on_roster]
    assignments = defaultdict(list)
    for assignment_id, ids in reached.items():
        assignments[tuple(id for id in roster if id not in ids)].append(assignment_id)
    return {
        _(
            "These students get no grade in the LMS for {assignments}. They have no linked account "
            "in a course where it is placed.",
            assignments=listed(names),
        ): list(ids)
        for ids, names in assignments.items()
        if ids
    }


def needs_attention(book: Gradebook) -> int:
    """How many grades failed, and how many courses and columns are in trouble."""
    places = LmsCourses(book.db).connected(), LmsColumns(book.db).all()
    troubled = sum(bool(each.trouble) for kind in places for each in kind)
    return ScoreQueue(book.db).failures() + troubled
