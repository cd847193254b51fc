"""Putting grades into a platform's own sheet: which row is whose, and what goes in its cell."""

from __future__ import annotations

from collections import defaultdict
from typing import IO

from grader.errors import Location, UserError
from grader.exports.cells import as_text, from_text, number_cell, write_csv
from grader.exports.outcome import Omission, Outcome
from grader.exports.zeros import Zeros
from grader.gradebook import Grade, Gradebook
from grader.gradebook.teams import team_id
from grader.intake.values import read_number
from grader.lms import GradeSheet, Platform, StudentRow
from grader.lms.identity import Directory
from grader.text import Text, _


def fill(
    book: Gradebook,
    assignment_id: str,
    platform: Platform,
    sheet: GradeSheet,
    file: str,
    missing_zero: bool,
) -> Outcome:
    """Change the sheet's cells in place. A cell that gets no final grade keeps what it has."""
    filled = _(
        "Filled in `{column}`, out of {maximum}.",
        column=sheet.table.header[sheet.column],
        maximum=number_cell(sheet.maximum),
    )
    outcome = Outcome(notes=[filled, *sheet.notes])
    outcome.mention_outsiders(book, assignment_id)
    rows = _match(book, assignment_id, platform, sheet, file, outcome)
    zeros = Zeros(book, assignment_id, {id: people[0].name for id, people in rows.items()})
    grades = {grade.student.id: grade for grade in book.grades(assignment_id)}
    for id in sorted(grades.keys() | rows.keys()):
        grade = grades.get(id) or book.grade(assignment_id, id)
        if id not in rows and grade.state != "missing":
            outcome.omit(grade, _("has no row in the sheet"))
        for person in rows.get(id, []):
            old = person.row.cells[sheet.column]
            # A grade that is there already may be for work handed in some other way.
            zero = missing_zero and not old
            _fill_cell(person, zeros.apply(grade, person.alias) if zero else grade, sheet, outcome)
        if id in rows and grade.counted:
            author = grade.counted.attempt.student
            if book.hand_ins.is_awaited(assignment_id, author):
                note = _("{student} has handed in again since the last download.", student=id)
                outcome.notes.append(note)
    outcome.notes += zeros.notes()
    return outcome


def write_sheet(sheet: GradeSheet, out: IO[bytes], *, bom: bool) -> None:
    """A platform finds a column by its id, so an apostrophe in a header does no harm."""
    rows = (
        [
            cell if at == sheet.typed_column else as_text(from_text(cell))
            for at, cell in enumerate(cells)
        ]
        for cells in (sheet.table.header, *(row.cells for row in sheet.table.rows))
    )
    write_csv(
        rows, out, delimiter=sheet.delimiter, bom=bom or sheet.quotes_all, quoted=sheet.quotes_all
    )


def _fill_cell(person: StudentRow, grade: Grade, sheet: GradeSheet, outcome: Outcome) -> None:
    old = person.row.cells[sheet.column]
    old = "" if old in sheet.no_grade else old
    if grade.is_final:
        new = number_cell(grade.out_of(sheet.maximum), sheet.decimal_mark)
    else:
        new = (sheet.excused or "") if grade.state == "excused" else ""
    if grade.state == "excused" and old and not new:
        outcome.omit(grade, _("excused, but the sheet has a grade: remove it on the platform"))
    elif not new:
        outcome.omit(grade)
    elif person.alias in sheet.closed:
        outcome.omit(grade, sheet.closed[person.alias])
    elif grade.is_final and sheet.excused and old.upper() == sheet.excused:
        outcome.omit(grade, _("excused in the sheet"))
    else:
        person.row.cells[sheet.column] = new
        outcome.count(grade)
        if old and old != new and read_number(old) != read_number(new):
            note = _("{student}: {old} became {new}.", student=grade.student.id, old=old, new=new)
            outcome.notes.append(note)


def _match(
    book: Gradebook,
    assignment_id: str,
    platform: Platform,
    sheet: GradeSheet,
    file: str,
    outcome: Outcome,
) -> dict[str, list[StudentRow]]:
    directory = Directory(book, assignment_id)
    owners: dict[str, list[StudentRow]] = defaultdict(list)
    for person in sheet.people:
        student = directory.identify(person)
        if isinstance(student, Text):
            # With no roster, a member is known only as a row that names the team.
            team = person.team and team_id(assignment_id, platform.team_key(person.team))
            if team and book.roster.is_empty() and book.roster.find(team):
                owners[team].append(person)
            else:
                outcome.left_out.append(Omission(person.label, assignment_id, student))
            continue
        if student.dropped:
            outcome.left_out.append(Omission(student.id, assignment_id, _("dropped")))
            continue
        rows = owners[student.id]
        if rows and rows[0].alias != person.alias:
            message = _(
                "This row and line {line} both seem to be `{id}`.",
                line=rows[0].row.line,
                id=student.id,
            )
            raise UserError(message, Location(file, person.row.line))
        rows.append(person)
    if not owners:
        message = _("No row is of a student in the gradebook. Is this the right class's sheet?")
        if outcome.left_out:
            message = _("{message} ({reason})", message=message, reason=outcome.left_out[0].reason)
        raise UserError(message, Location(file))
    return owners
