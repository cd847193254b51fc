"""Reading the columns of a platform's sheet."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from grader.errors import Location, UserError
from grader.gradebook import Outline
from grader.intake.tables import Row, Table
from grader.intake.values import fold, plain_keyboard, read_number
from grader.text import LANGUAGES, Text, _, advice, listed


def reader(table: Table, *headers: str, otherwise: int | None = None) -> Callable[[Row], str]:
    """Reads a row's cell under the first of these headers. Blank if there is none."""
    found = table.find(*headers)
    at = otherwise if found is None else found
    return lambda row: "" if at is None else " ".join(row.cells[at].split())


def decimal_mark(cells: Sequence[str], delimiter: str) -> str:
    """The one that the sheet's own numbers use."""
    marks = (mark for cell in cells if read_number(cell) is not None for mark in reversed(cell))
    return next((mark for mark in marks if mark in ".,"), "," if delimiter == ";" else ".")


def assignment_column(
    table: Table, file: str, header: re.Pattern[str], outline: Outline, wanted: str
) -> tuple[int, re.Match[str]]:
    """`header` fits every assignment's column, and finds its `title` and `id`."""
    matches = {at: header.fullmatch(plain_keyboard(cell)) for at, cell in enumerate(table.header)}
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
            "Which column is {assignment}? Name one of these {where}: {columns}.",
            where=where_to_name(),
            assignment=outline.id,
            columns=listed([f"`{table.header[at]}`" for at in found or columns] or ["-"]),
        )
        raise UserError(message, Location(file))
    return found[0], columns[found[0]]


def _words(title: str) -> str:
    """The same for `hw01` and `HW 1`, with spaces at the ends to keep `hw10` apart."""
    words = re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\W\d_]+", title.casefold())
    return f" {' '.join(word.lstrip('0') for word in words)} "


def where_to_name() -> Text:
    """How staff say which column to fill."""
    return advice(_("with `--column`"), page=_("in the form's field for the column"))
