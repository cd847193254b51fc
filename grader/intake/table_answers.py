"""An experiment's table, as one `Answer` for each row."""

from __future__ import annotations

import re
from collections.abc import Sequence

from grader.errors import SubmissionError
from grader.intake.answer import Answer
from grader.intake.bounds import MAX_TABLE_BYTES, MAX_TABLE_ROWS
from grader.intake.lookup import require_file
from grader.intake.names import canonical
from grader.intake.nodes import Node, Pairs, TableCell, Unreadable
from grader.intake.submission import Submission
from grader.intake.tables import Row, column_key, read_rows, unclosed_quote
from grader.intake.values import decimal_marks, plain_keyboard, with_decimal_point
from grader.text import _

_MAX_TABLES_TRIED = 8
_MAX_BROKEN_ROWS = 20
_RENAMED_TABLE_BYTES = 32 * 1024


def read_table(submission: Submission, name: str, columns: Sequence[str]) -> list[Answer]:
    """The rows under the header that has `columns`: `row["seed"].integer()`."""
    tables = [path for path in submission.files if canonical(path).endswith((".csv", ".tsv"))]
    few = tables if len(tables) <= _MAX_TABLES_TRIED else []
    file = require_file(
        submission,
        name,
        MAX_TABLE_BYTES,
        lambda path: path in few and _fits(submission, path, columns),
    )
    table = read_rows(
        submission.files[file], file, columns, max_rows=MAX_TABLE_ROWS, max_broken=_MAX_BROKEN_ROWS
    )
    spelling = {column_key(column): column for column in columns}
    titles = [column_key(title) for title in table.header]
    wanted = {index: spelling[title] for index, title in enumerate(titles) if title in spelling}
    rows = [
        Row(row.line, [_unquoted(plain_keyboard(cell).strip()) for cell in row.cells])
        for row in table.rows
        if not _is_remark(row, list(wanted))
    ]
    marks = decimal_marks([row.cells[index] for row in rows for index in wanted])
    if table.delimiter == ";" and not marks:
        # Semicolons go with decimal commas, so here `1,250` is evidence enough.
        marks = {","} if any("," in row.cells[index] for row in rows for index in wanted) else set()
    lines = table.text.split("\n")
    answers = []
    for row in rows:
        pairs: list[tuple[str, Node]] = [
            (
                wanted.get(index, title),
                _overfull(row) if len(row.cells) > len(titles) else _cell(row, index, marks),
            )
            for index, title in enumerate(table.header)
        ]
        answers.append(Answer(Pairs(row.line, pairs), file, lines))
    for line in table.broken_lines:
        cells: list[tuple[str, Node]] = [(c, Unreadable(line, unclosed_quote())) for c in columns]
        answers.append(Answer(Pairs(line, cells), file, lines))
    return sorted(answers, key=lambda row: row.where.line or 0)


def _fits(submission: Submission, path: str, columns: Sequence[str]) -> bool:
    """Whether a table under another name could be this one."""
    data = submission.files[path]
    try:
        return len(data) <= _RENAMED_TABLE_BYTES and bool(read_rows(data, path, columns).header)
    except SubmissionError:
        return False


def _is_remark(row: Row, wanted: list[int]) -> bool:
    """A comment, a rule, or a lone caption, such as one under the table."""
    filled = [cell for cell in row.cells if cell]
    if not any(row.cells[index].strip("-:=") for index in wanted):
        return True
    if re.match(r"#(?![A-Z/0]+[!?]?$)", row.cells[0]) and (0 in wanted or len(filled) == 1):
        return True  # But not a spreadsheet's `#NUM!`.
    return len(wanted) > 2 and len(filled) == 1 and len(filled[0].split()) > 1


def _unquoted(cell: str) -> str:
    """Spreadsheets keep a number as text with `'007` or `="007"`."""
    match = re.fullmatch(r"""="(.*)"|'(.*?)'?""", cell)
    return match[1] or match[2] or "" if match else cell


def _cell(row: Row, index: int, marks: set[str]) -> Node:
    text = row.cells[index]
    if re.fullmatch(r"\([0-9.,]++%?\)", text):
        reason = _(
            "In a spreadsheet, the brackets of `{text}` can mean a minus sign. "
            "Type the number without them.",
            text=text[:60],
        )
        return Unreadable(row.line, reason)
    if (plain := with_decimal_point(text, comma_is_decimal=marks == {","})) is None:
        reason = _(
            "The table has decimal commas, so the point in `{text}` could be read in two "
            "ways. Use the same decimal mark throughout, and no thousands separator.",
            text=text,
        )
        return Unreadable(row.line, reason)
    return TableCell(row.line, plain)


def _overfull(row: Row) -> Unreadable:
    reason = _(
        "This row has more cells than the header. "
        "Use a point for decimals, and put quotes around a value that contains a comma."
    )
    return Unreadable(row.line, reason)
