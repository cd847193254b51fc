"""A sample term for the server, with something to see on every page."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.course import Assignment, Course
from grader.demo.sample_class import SampleWork, sample_students
from grader.gradebook import Gradebook, Student
from grader.gradebook.access import Person
from grader.gradebook.database import now
from grader.gradebook.records import Category
from grader.intake import Submission
from grader.operations import Context, requests, reviews, rules
from grader.operations.hand_in import hand_in
from grader.operations.roster import add_student
from grader.operations.staff import appoint
from grader.operations.teams import set_teams
from grader.operations.term import change_term
from grader.operations.tokens import issue_token
from grader.text import Text, _

_DAY = timedelta(days=1)
_INSTRUCTOR, _MARKER = "instructor", "marker"


@dataclass(frozen=True)
class _Week:
    due_in: int  # days from today
    handed_in: float  # the share of the class
    released: bool = False
    extension: bool = False
    teams: bool = False


_WEEKS = (
    _Week(-21, 0.9, released=True),
    _Week(-14, 0.9, released=True),
    _Week(-7, 0.9, released=True),
    _Week(-2, 0.7, extension=True),
    _Week(3, 0.7, teams=True),
    _Week(10, 0),
)


def build_term(course: Course, book: Gradebook, size: int, grade_all: Callable[[], None]) -> None:
    """Each of its two steps is made whole or not at all, so a later run goes on from there."""
    context, students = Context(book, _INSTRUCTOR), sample_students(size)
    assignments, homework = course.assignments(), str(_("Homework"))
    shown = [each for each in assignments if each.reference.is_dir()][: len(_WEEKS)]
    # A short course starts late, so that it too has closed work and open work.
    plan = dict(zip(shown, _WEEKS[max(0, min(2, len(_WEEKS) - 1 - len(shown))) :], strict=False))
    if not any(book.roster.students()):
        with context.together() as as_one:
            for student in students:
                add_student(as_one, student)
            change_term(as_one, late_days=1, categories=(Category(homework, 90, drop_lowest=1),))
            for number, assignment in enumerate(assignments):
                week = plan.get(assignment, _Week(14 + 7 * number, 0))
                if book.rules.outline(assignment.id).optional:
                    rules.change_rules(as_one, assignment.id, extra_credit=2)
                elif number:  # the first has the share that is left
                    rules.change_rules(as_one, assignment.id, category=homework)
                _set_up(as_one, assignment, week, students)
                if week.handed_in:
                    _hand_in(as_one, assignment, week, students)
    grade_all()
    if not book.staff.find(_INSTRUCTOR):
        with context.together() as as_one:
            appoint(as_one, _INSTRUCTOR, "instructor")
            appoint(as_one, _MARKER, "marker")
            closed = [each.id for each, week in plan.items() if week.released]
            for assignment_id in closed:
                _mark_and_release(as_one, assignment_id)
            if closed:
                _ask_for_regrades(as_one, closed[-1], students[:2])


def sign_ins(book: Gradebook) -> Iterator[tuple[Text, str]]:
    """New tokens, since none is stored."""
    first = sample_students(1)[0]
    for role, person in (
        (_("Instructor"), Person("staff", _INSTRUCTOR)),
        (_("Marker"), Person("staff", _MARKER)),
        (Text.verbatim(first.name), Person("student", first.id)),
    ):
        yield role, issue_token(Context(book, _INSTRUCTOR), person, replace=True)


def _deadline(week: _Week) -> datetime:
    return now().replace(hour=23, minute=59, second=59, microsecond=999_999) + week.due_in * _DAY


def _as(context: Context, person: Person) -> Context:
    return Context.of(context.book, person, context.later)


def _set_up(context: Context, assignment: Assignment, week: _Week, students: list[Student]) -> None:
    id, due = assignment.id, _deadline(week)
    opens = (due - 13 * _DAY).replace(hour=8, minute=0, second=0, microsecond=0)
    # The samples are on the default numbers.
    own = not week.handed_in and context.book.rules.outline(id).has_variants
    rules.change_rules(context, id, due=due, opens=opens, late_percent=10, own_numbers=own)
    if week.extension:
        rules.allow(context, id, students[0].id, due=due + 3 * _DAY)
    if week.teams:
        teams = {each.id: f"Team {1 + at // 2:02}" for at, each in enumerate(students[:4])}
        set_teams(context, id, teams)


def _hand_in(
    context: Context, assignment: Assignment, week: _Week, students: list[Student]
) -> None:
    """The first student, as whom one signs in, mends a mistake in a second attempt."""
    choose, due = random.Random(assignment.id), _deadline(week)
    work = SampleWork(assignment, choose)
    for at, student in enumerate(students):
        if at > 2 and choose.random() > week.handed_in:
            continue
        attempts = [work.any()] if at else [work.mistaken(), work.right[0]][: 1 + week.released]
        is_late = week.due_in < 0 and at % 5 == 2
        last = due + 1.5 * _DAY if is_late else due - choose.uniform(0.1, 3) * _DAY
        last = min(last, now() - choose.uniform(0.01, 0.3) * _DAY)
        uploader = _as(context, Person("student", student.id))
        for number, files in enumerate(attempts, 1):
            arrived = last - (len(attempts) - number) * _DAY
            hand_in(uploader, assignment, Submission(files), arrived, accept_late=True)


def _mark_and_release(context: Context, assignment_id: str) -> None:
    book, marker = context.book, _as(context, Person("staff", _MARKER))
    comments = [_("Right, but one step is not explained."), _("Clear and complete.")]
    for at, grade in enumerate(list(book.grades(assignment_id))):
        for item in grade.counted.items if grade.counted else []:
            if item.status == "pending":
                first, *rest = book.rules.item(assignment_id, item.id).criteria
                scores = {each.id: each.points for each in rest}
                scores[first.id] = first.points if at % 2 else first.points / 2
                place = assignment_id, grade.student.id, item.id, item.work
                reviews.save_review(marker, *place, scores, str(comments[at % 2]), revision=0)
    reviews.publish(context, assignment_id)
    rules.change_rules(context, assignment_id, released=True, requests_until=now() + 7 * _DAY)


def _ask_for_regrades(context: Context, assignment_id: str, students: list[Student]) -> None:
    """The first is answered, and the rest wait."""
    reason = str(_("I think that my answer covers this. Please look at it again."))
    for student in students:
        if items := requests.open_to_question(context.book.grade(assignment_id, student.id)):
            item = min(items, key=lambda each: each.score - each.max_score)
            asker = _as(context, Person("student", student.id))
            request = requests.ask(asker, assignment_id, item.id, reason, now())
            if student is students[0]:
                answer = _("I read it again. The step is still missing, so the score stands.")
                requests.answer(context, request.id, str(answer))
