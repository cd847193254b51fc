"""Filling in Moodle's grading worksheet, whose headers are in the teacher's language."""

from __future__ import annotations

from typing import IO

from grader.errors import Location, UserError
from grader.exports.cells import as_text, from_text, write_csv
from grader.exports.filling import Line, Target, decimal_mark, fill
from grader.exports.outcome import Outcome
from grader.gradebook import Alias, Gradebook
from grader.gradebook.sheets import is_moodle_header, participant_id, read_number, read_sheet
from grader.intake.tables import Row, Table
from grader.text import _, listed

_NO = ("no", "nein", "non", "não", "nee", "nie", "нет", "否", "いいえ")


def fill_moodle(
    book: Gradebook,
    assignment_id: str,
    sheet: bytes,
    name: str,
    out: IO[bytes],
    *,
    column: str = "",
    missing_zero: bool = False,
) -> Outcome:
    """`column` is the header of the grades, should their place in the sheet not show it."""
    not_moodle = _(
        "This is not a Moodle grading worksheet. On the assignment's page of submissions, "
        "choose Download grading worksheet."
    )
    table = read_sheet(sheet, name, is_moodle_header, not_moodle)
    identifier = table.find("identifier") or 0
    strange = [row for row in table.rows if not participant_id(row.cells[identifier])]
    if len(strange) == len(table.rows):
        raise UserError(not_moodle, Location(name))
    if strange:
        message = _("This row names no participant. Delete it.")
        raise UserError(message, Location(name, strange[0].line))
    position, maximum_position = _columns(table, name, column)
    maximum = _maximum(table, maximum_position)
    if maximum is None:
        message = _(
            "`{column}` should hold one maximum for everyone. Scales cannot be filled in.",
            column=table.header[maximum_position],
        )
        raise UserError(message, Location(name))

    numbers = [row.cells[at] for at in (maximum_position, position) for row in table.rows]
    mark = decimal_mark(numbers, table.delimiter)
    target = Target(name, position, table.header[position], maximum, mark, excused=None)
    lines = _lines(table, assignment_id, identifier, position, maximum_position)
    _require_same_assignment(book, assignment_id, lines, name)
    outcome = fill(book, assignment_id, lines, target, missing_zero)
    # Moodle reads the teacher's own comments back, so those must not gain an apostrophe.
    comments = table.find("feedback comments") or len(table.header) - 1
    rows = (
        [cell if at == comments else as_text(from_text(cell)) for at, cell in enumerate(row.cells)]
        for row in table.rows
    )
    write_csv([table.header, *rows], out, bom=sheet.startswith("\ufeff".encode()))
    return outcome


def _columns(table: Table, name: str, wanted: str) -> tuple[int, int]:
    """The grades and their maximum, which Moodle puts side by side."""
    position = table.find(wanted or "grade")
    if position is not None and (maximum := table.find("maximum grade")) is not None:
        return position, maximum
    places = range(1, len(table.header) - 1)
    if position is not None or wanted:
        found = [at for at in places if at == position]
    else:
        found = [at for at in places if _looks_like_grades(table, at)]
    if len(found) != 1:
        message = _(
            "Which column holds the grades? Name one of these with `--column`: {columns}.",
            columns=listed(f"`{cell}`" for cell in table.header),
        )
        raise UserError(message, Location(name))
    return found[0], found[0] + 1


def _looks_like_grades(table: Table, at: int) -> bool:
    """Numbers or blanks, then one number for all, then words."""
    return (
        at + 2 < len(table.header)
        and _maximum(table, at + 1) is not None
        and all(not row.cells[at] or read_number(row.cells[at]) is not None for row in table.rows)
        and all(row.cells[at + 2][:1].isalpha() for row in table.rows)
    )


def _maximum(table: Table, at: int) -> float | None:
    values = {read_number(cell) for cell in {row.cells[at] for row in table.rows}}
    maximum = values.pop()
    return maximum if maximum and maximum > 0 and not values else None


def _lines(
    table: Table, assignment_id: str, identifier: int, position: int, maximum: int
) -> list[Line]:
    ids = [at for at in map(table.find, ["id number", "username", "学号"]) if at is not None]
    changeable = table.find("grade can be changed") or maximum + 1
    # Students write their own name (the second column) and the text further right.
    email = table.find("email address")
    emails = range(2, position) if email is None else [email]

    def line(row: Row) -> Line:
        locked = changeable < len(row.cells) and row.cells[changeable].casefold() in _NO
        return Line(
            row,
            label=row.cells[identifier],
            alias=Alias("moodle", participant_id(row.cells[identifier]), assignment_id),
            ids=[row.cells[at] for at in ids],
            emails=[row.cells[at] for at in emails if "@" in row.cells[at]],
            closed=_("locked in Moodle") if locked else None,
        )

    return [line(row) for row in table.rows]


def _require_same_assignment(
    book: Gradebook, assignment_id: str, lines: list[Line], name: str
) -> None:
    """Addresses would match in any assignment's worksheet. Participant ids do not."""
    known = book.roster.alias_values("moodle", assignment_id)
    if known and not any(line.alias.value in known for line in lines):
        message = _(
            "This worksheet is not for {assignment}: none of its participants handed that in.",
            assignment=assignment_id,
        )
        raise UserError(message, Location(name))
