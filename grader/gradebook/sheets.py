"""What rosters, platforms' sheets and review sheets share, having been through a spreadsheet."""

from __future__ import annotations

import re

from grader.errors import Location, UserError
from grader.intake.tables import HeaderTest, Table, read_rows
from grader.text import Text, _


def read_sheet(data: bytes, name: str, is_header: HeaderTest, no_header: Text) -> Table:
    """A table whose rows all fit its header. `no_header` says what was expected."""
    verdicts = []

    def recognises(cells: list[str]) -> bool:
        verdicts.append(is_header(cells))
        return verdicts[-1]

    try:
        table = read_rows(data, name, recognises)
    except UserError:
        if verdicts and not any(verdicts):
            raise UserError(no_header, Location(name)) from None
        raise
    for row in table.rows:
        if len(row.cells) > len(table.header):
            message = _("This row has more cells than the header. Is a comma missing its quotes?")
            raise UserError(message, Location(name, row.line))
    return table


def without_zeros(student_id: str) -> str:
    """An id as a spreadsheet saves it after taking it for a number."""
    return student_id.lstrip("0") if student_id.isdecimal() else student_id


def require_intact(student_id: str) -> None:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d+[.,]0+|\d{1,3}(,\d{3})+", student_id, re.I):
        message = _(
            "A spreadsheet has rewritten the id `{id}` as a number. Set the column's format to "
            "Text, or use the file as it was downloaded.",
            id=student_id,
        )
        raise UserError(message)
