"""Putting grades into a platform's own sheet: which row is whose, and what goes in its cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.errors import Location, UserError
from grader.exports.cells import number_cell
from grader.exports.outcome import Omission, Outcome
from grader.exports.zeros import Zeros
from grader.gradebook import Alias, Allowance, Grade, Gradebook, Student
from grader.gradebook.sheets import read_number, without_zeros
from grader.intake.tables import Row
from grader.text import Text, _, listed


@dataclass(frozen=True)
class Line:
    """A student's row, and what it says about who they are."""

    row: Row
    label: str
    alias: Alias
    ids: Sequence[str] = ()
    emails: Sequence[str] = ()
    closed: Text | None = None  # why the platform takes no grade here


@dataclass(frozen=True)
class Target:
    """The column to fill."""

    file: str
    column: int
    title: str
    maximum: float
    decimal_mark: str
    excused: str | None  # how the platform spells an excusal, if it can


def decimal_mark(cells: Sequence[str], delimiter: str) -> str:
    """The one that the sheet's own numbers use."""
    marks = (mark for cell in cells if read_number(cell) is not None for mark in reversed(cell))
    return next((mark for mark in marks if mark in ".,"), "," if delimiter == ";" else ".")


def fill(
    book: Gradebook, assignment_id: str, lines: list[Line], target: Target, missing_zero: bool
) -> Outcome:
    """Change the lines' cells in place. A cell that gets no final grade keeps what it has."""
    filled = _(
        "Filled in `{column}`, out of {maximum}.",
        column=target.title,
        maximum=number_cell(target.maximum),
    )
    outcome = Outcome(notes=[filled])
    outcome.mention_strangers(book, assignment_id)
    owners = _match(book, assignment_id, lines, target.file, outcome)
    zeros = Zeros(book, assignment_id)
    for grade in book.grades(assignment_id):
        if grade.student.id not in owners and grade.state != "missing":
            outcome.omit(grade, _("has no row in the sheet"))
        for line in owners.get(grade.student.id, []):
            # A grade that is there already may be for work handed in some other way.
            zero = missing_zero and not line.row.cells[target.column]
            _fill_cell(line, zeros.apply(grade, line.alias) if zero else grade, target, outcome)
    return outcome


def _fill_cell(line: Line, grade: Grade, target: Target, outcome: Outcome) -> None:
    old = line.row.cells[target.column]
    if grade.is_final:
        new = number_cell(grade.out_of(target.maximum), target.decimal_mark)
    else:
        new = (target.excused or "") if grade.state == "excused" else ""
    if not new:
        outcome.omit(grade)
    elif line.closed:
        outcome.omit(grade, line.closed)
    elif grade.is_final and target.excused and old.upper() == target.excused:
        outcome.omit(grade, _("excused in the sheet"))
    else:
        line.row.cells[target.column] = new
        outcome.count(grade)
        if old and old != new and read_number(old) != read_number(new):
            note = _("{student}: {old} became {new}.", student=grade.student.id, old=old, new=new)
            outcome.notes.append(note)


def _match(
    book: Gradebook, assignment_id: str, lines: list[Line], file: str, outcome: Outcome
) -> dict[str, list[Line]]:
    directory = _Directory(book, assignment_id)
    owners: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        student = directory.identify(line)
        if isinstance(student, Text):
            outcome.left_out.append(Omission(line.label, assignment_id, student))
            continue
        rows = owners[student.id]
        if rows and rows[0].alias != line.alias:
            message = _(
                "This row and line {line} both seem to be `{id}`.",
                line=rows[0].row.line,
                id=student.id,
            )
            raise UserError(message, Location(file, line.row.line))
        rows.append(line)
    if not owners:
        message = _("No row is of a student in the gradebook. Is this the right class's sheet?")
        if outcome.left_out:
            message = _("{message} ({reason})", message=message, reason=outcome.left_out[0].reason)
        raise UserError(message, Location(file))
    return owners


class _Directory:
    """Finds a student by platform id, student id or address. Never by name."""

    def __init__(self, book: Gradebook, assignment_id: str) -> None:
        self._book, self._assignment_id = book, assignment_id
        self._by_id = {student.id: student for student in book.roster.students()}
        self._with_work = book.attempts.authors(assignment_id)
        self._by_stripped_id = {without_zeros(id): id for id in self._by_id}
        self._by_email = defaultdict(list)
        for student in self._by_id.values():
            self._by_email[(student.email or student.id).casefold()].append(student.id)

    def identify(self, line: Line) -> Student | Text:
        """The student, or why there is none."""
        ids = [id for id in line.ids if id in self._by_id]
        by_email = [id for email in line.emails for id in self._by_email.get(email.casefold(), [])]
        owner = self._book.roster.owner(line.alias)
        named = dict.fromkeys(filter(None, [owner, *(ids[:1] or by_email)]))
        found = [self._by_id[id] for id in named]
        working = [student for student in found if student.id in self._with_work]
        enrolled = [student for student in found if student.on_roster]
        # A platform id that nobody has joined to the roster yet is the same person, if only one
        # of the two has work.
        if len(working) > 1 or len(enrolled) > 1:
            return _("could be any of {ids}", ids=listed(named))
        if working and enrolled and working != enrolled and self._has_exception(enrolled[0]):
            return _(
                "staff made an exception for `{id}`, whose work is filed under `{other}`; "
                "use `grade roster --join`",
                id=enrolled[0].id,
                other=working[0].id,
            )
        if found:
            return (working or enrolled or found)[0]
        for id in filter(None, line.ids):
            if full := self._by_stripped_id.get(id):
                return _("`{id}` may be `{full}` without its leading zeros", id=id, full=full)
        return _("not in the gradebook")

    def _has_exception(self, student: Student) -> bool:
        place = self._assignment_id, student.id
        is_overridden = self._book.grade(*place).override is not None
        return is_overridden or self._book.rules.allowance(*place) != Allowance()
