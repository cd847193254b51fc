"""One student's term so far: their total, and the steps that lead to it, as data and in words."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from grader.gradebook.applied_marks import scaled
from grader.gradebook.book import Gradebook
from grader.gradebook.feedback import shown_grade
from grader.gradebook.late_days import LateDays
from grader.gradebook.policy import Grade
from grader.gradebook.totals import CourseTotal, TotalLine, Use, course_total
from grader.result import total
from grader.text import Text, _, listed

_USES: dict[Use, Text] = {
    "dropped": _("dropped as one of the lowest"),
    "extra": _("extra credit, in percentage points"),
    "waiting": _("counts once it is final"),
    "not_due": _("not counted yet"),
    "excused": _("excused"),
    "optional": _("optional, and not in the total"),
}


class TotalStep(Struct, frozen=True):
    """One row of a table. `assignment` is blank in a row that sums others up."""

    name: Text
    figure: str
    note: Text
    assignment: str = ""


class TermSoFar(Struct, frozen=True):
    grades: list[Grade]
    total: CourseTotal
    late_days: LateDays
    steps: list[TotalStep]


def term_so_far(
    book: Gradebook, student_id: str, at: datetime, *, for_staff: bool = False
) -> TermSoFar:
    """Of assignments that have opened. Missing work that can no longer come on time is a 0.

    For the student it rests only on what they are shown, so that it gives nothing away.
    """
    with book.db.snapshot():
        grades = [book.grade(id, student_id) for id in book.rules.opened(at)]
        if not for_staff:
            grades = [shown_grade(book, grade, grade.audience(at)) for grade in grades]
        grades = [grade.with_missing_as_zero(at) for grade in grades]
        summed = course_total(grades, book.rules.term(), at)
        days = book.late_days(student_id, student_id).get(student_id, LateDays())
        steps = [
            _assignment_step(book, grade, line, days.spent.get(line.assignment, 0))
            for grade, line in sorted(zip(grades, summed.lines, strict=True), key=_by_deadline)
        ]
        steps += _sums(summed)
        if bank := book.rules.term().late_days:
            steps.append(TotalStep(_("Late days left"), f"{days.left} / {bank}", Text.verbatim("")))
    return TermSoFar(grades, summed, days, steps)


def _by_deadline(row: tuple[Grade, TotalLine]) -> tuple[bool, datetime | None]:
    due = row[0].terms.settings.due
    return due is None, due


def _assignment_step(book: Gradebook, grade: Grade, line: TotalLine, days: int) -> TotalStep:
    is_extra = line.use == "optional" and grade.terms.settings.extra_credit
    notes: list[object] = [line.category, _USES.get("extra" if is_extra else line.use)]
    if line.points is not None and not (grade.counted or grade.override):
        notes.append(_("nothing handed in"))
    elif line.points is not None and line.weight != grade.max_score:
        notes.append(
            _("scaled from {score} / {maximum}", score=grade.score, maximum=grade.max_score)
        )
    if days:
        notes.append(_("late days used: {days}", days=days))
    if line.points is not None and grade.counted and grade.counted.penalty and not grade.override:
        notes.append(_("after a late penalty of {points}", points=grade.counted.penalty))
    figure = f"{'-' if line.points is None else line.points} / {total([line.weight])}"
    title = book.rules.outline(grade.assignment).title
    return TotalStep(title, figure, listed(filter(None, notes)), line.assignment)


def _sums(summed: CourseTotal) -> Iterator[TotalStep]:
    weights = total(each.weight for each in summed.subtotals)
    for each in summed.subtotals if summed.is_weighted or summed.extra else []:
        note = _(
            "{percent}%, which makes up {share}% of the total",
            percent=scaled(each.score, each.max_score, 100),
            share=scaled(each.weight, weights, 100),
        )
        rest = _("Other work") if summed.is_weighted else _("Required work")
        name = Text.verbatim(each.category) if each.category else rest
        yield TotalStep(name, f"{each.score} / {each.max_score}", note)
    if summed.extra:
        yield TotalStep(_("Extra credit"), f"+{summed.extra}%", Text.verbatim(""))
    if not summed.max_score:
        yield TotalStep(_("Total so far"), "-", _("nothing counts yet"))
        return
    points = "" if summed.is_weighted else f"{summed.score} / {summed.max_score}"
    note = Text.verbatim(points) if summed.is_final else _("of the grades that are final")
    yield TotalStep(_("Total so far"), f"{summed.percent}%", note)
