"""Staff ask for stored work to be graded again, see what would move, and apply that or not."""

from __future__ import annotations

from msgspec import Struct

from grader.course import Assignment
from grader.errors import UserError
from grader.gradebook import STATES, Grade, Gradebook, State, Student
from grader.gradebook.database import pack
from grader.operations.context import Context, Permission, require_unchanged
from grader.text import Text, _


class Figure(Struct, frozen=True):
    state: State
    score: float
    max_score: float

    @classmethod
    def of(cls, grade: Grade) -> Figure:
        return cls(grade.state, grade.score, grade.max_score)


class GradeChange(Struct, frozen=True):
    student: Student
    before: Figure
    after: Figure
    percent: float  # the rise, in percent of the maximum

    @property
    def words(self) -> tuple[Text, Text]:
        return _words(self.before), _words(self.after)


def ask_for_regrade(
    context: Context, assignment: Assignment, *, at_once: bool = False, why: str = ""
) -> None:
    """It changes no grade. Asking again while one is under way changes nothing."""
    book = context.book
    with context.change(Permission.MANAGE) as stale:
        if book.versions.register(assignment, who=context.who, hold=True):
            stale.add_class(assignment.id)
        if at_once or not book.regrades.progress(assignment.id).asked:
            book.regrades.ask(assignment.id, at_once=at_once)
            _record(context, assignment.id, "all work", why)


def preview_regrade(book: Gradebook, assignment_id: str) -> list[GradeChange]:
    """The grades that would move, with marks, overrides and penalties applied. Falls come first."""
    changes = []
    with book.db.snapshot():
        outline = book.versions.held(assignment_id) or book.rules.outline(assignment_id)
        proposal = outline, book.regrades.scores(assignment_id)
        for students in book.pages():
            for old, new in zip(
                book.grades_of(assignment_id, students),
                book.grades_of(assignment_id, students, proposal=proposal),
                strict=True,
            ):
                if old.counted and Figure.of(old) != Figure.of(new):
                    rise = round(new.out_of(100) - old.out_of(100), 2)
                    changes.append(GradeChange(old.student, Figure.of(old), Figure.of(new), rise))
    return sorted(changes, key=lambda change: change.percent)


def apply_regrade(
    context: Context, assignment_id: str, *, seen: str | None = None, why: str = ""
) -> list[GradeChange]:
    """All of it at once. `seen` is a fingerprint of the preview."""
    book = context.book
    with context.change(Permission.MANAGE) as stale:
        progress = book.regrades.progress(assignment_id)
        if not progress.asked:
            raise _none_waits(assignment_id)
        if not progress.is_ready:
            raise UserError(_("The regrade has not finished, so nothing was applied."))
        changes = preview_regrade(book, assignment_id)
        require_unchanged(seen, changes)
        book.versions.adopt(assignment_id, who=context.who)
        book.results.apply_regrade(assignment_id)
        _record(context, assignment_id, "applied", why)
        for change in changes:
            before, after = (
                f"{each.score}/{each.max_score}" for each in (change.before, change.after)
            )
            what = f"grade: {pack(before).decode()} -> {pack(after).decode()}"
            _record(context, assignment_id, what, why, change.student.id)
        stale.add_class(assignment_id)
    return changes


def discard_regrade(context: Context, assignment_id: str, why: str = "") -> None:
    with context.change(Permission.MANAGE):
        if not context.book.regrades.discard(assignment_id):  # a colleague may have applied it
            raise _none_waits(assignment_id)
        _record(context, assignment_id, "discarded", why)


def _none_waits(assignment_id: str) -> UserError:
    return UserError(_("No regrade of {assignment} is waiting.", assignment=assignment_id))


def _record(context: Context, assignment_id: str, what: str, why: str, student: str = "") -> None:
    context.book.audit.add(
        "regrade", what, assignment=assignment_id, student=student, who=context.who, why=why
    )


def _words(figure: Figure) -> Text:
    points = Text.verbatim(f"{figure.score} / {figure.max_score}")
    if figure.state == "final":
        return points
    return _("{points} ({state})", points=points, state=STATES[figure.state])
