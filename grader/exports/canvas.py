"""Filling in the sheet from Canvas's Grades page."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import IO

from grader.errors import Location, UserError
from grader.exports.cells import as_text, from_text, write_csv
from grader.exports.filling import Line, Target, decimal_mark, fill
from grader.exports.outcome import Outcome
from grader.gradebook import Alias, Gradebook, Outline
from grader.gradebook.sheets import is_canvas_header, read_number, read_sheet
from grader.intake.tables import Row, Table
from grader.intake.values import fold, plain_keyboard
from grader.text import LANGUAGES, _, listed

_ASSIGNMENT = re.compile(r"(?P<title>.*?) ?\((?P<id>[0-9]+)\)", re.DOTALL)


def fill_canvas(
    book: Gradebook,
    assignment_id: str,
    sheet: bytes,
    name: str,
    out: IO[bytes],
    *,
    column: str = "",
    missing_zero: bool = False,
) -> Outcome:
    """`column` is a title or id in Canvas, needed unless the title names the assignment."""
    outline = book.rules.outline(assignment_id)
    table = read_sheet(
        sheet,
        name,
        is_canvas_header,
        _("This is not a Canvas gradebook sheet. In Canvas, choose Grades, then Export."),
    )
    position = _column(table, name, outline, column)
    id_column = table.column("id")
    students = [row for row in table.rows if row.cells[id_column]]
    points = _points_possible(table, name, position)
    target = Target(
        name,
        position,
        table.header[position],
        maximum=points or outline.points,
        decimal_mark=decimal_mark([row.cells[position] for row in table.rows], table.delimiter),
        excused="EX",
    )
    logins = [at for at in map(table.find, ["sis user id", "sis login id"]) if at is not None]
    lines = [_line(row, id_column, logins, position) for row in students]
    outcome = fill(book, assignment_id, lines, target, missing_zero)
    # Canvas matches a header by its id, so an apostrophe there does no harm.
    rows = [table.header, *(row.cells for row in table.rows)]
    write_csv(
        ([as_text(from_text(cell)) for cell in row] for row in rows),
        out,
        delimiter=";" if table.delimiter == ";" else ",",
        bom=sheet.startswith("\ufeff".encode()),
    )
    return outcome


def _line(row: Row, id_column: int, logins: list[int], position: int) -> Line:
    canvas_id = row.cells[id_column]
    names = [row.cells[at] for at in logins]
    return Line(
        row,
        label=f"{row.cells[0]} ({canvas_id})",
        alias=Alias("canvas", canvas_id),
        ids=names,
        emails=[name for name in names if "@" in name],
        closed=_("not assigned to them in Canvas") if row.cells[position] == "N/A" else None,
    )


def _points_possible(table: Table, name: str, position: int) -> float | None:
    """From a row above the students, whatever language its label is in."""
    id_column = table.column("id")
    for row in takewhile(lambda row: not row.cells[id_column], table.rows):
        cell = row.cells[position]
        if cell and (row.cells[0] or any(map(str.isdigit, cell))):
            points = read_number(cell)
            if points is None or points < 0:
                message = _("The maximum `{text}` is not a plain number.", text=cell)
                raise UserError(message, Location(name, row.line))
            return points
    labelled = [row for row in table.rows if fold(row.cells[0]) == "points-possible"]
    return read_number(labelled[0].cells[position]) if labelled else None  # sorted out of place


def _column(table: Table, name: str, outline: Outline, wanted: str) -> int:
    matches = {
        at: _ASSIGNMENT.fullmatch(plain_keyboard(cell)) for at, cell in enumerate(table.header)
    }
    columns = {at: match for at, match in matches.items() if match}
    names = [wanted] if wanted else [outline.id, *map(outline.title.render, LANGUAGES)]
    found = [
        at
        for at, match in columns.items()
        if {fold(match[0]), fold(match["title"]), match["id"]} & set(map(fold, names))
    ]
    if not found and not wanted:
        found = [
            at for at, match in columns.items() if _words(outline.id) in _words(match["title"])
        ]
    if len(found) != 1:
        message = _(
            "Which column is {assignment}? Name one of these with `--column`: {columns}.",
            assignment=outline.id,
            columns=listed([f"`{table.header[at]}`" for at in found or columns] or ["-"]),
        )
        raise UserError(message, Location(name))
    return found[0]


def _words(title: str) -> str:
    """The same for `hw01` and `HW 1`, with spaces at the ends to keep `hw10` apart."""
    words = re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\W\d_]+", title.casefold())
    return f" {' '.join(word.lstrip('0') for word in words)} "
