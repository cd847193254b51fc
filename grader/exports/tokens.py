"""New tokens as a sheet, for a mail merge."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

from grader.exports.cells import as_text, write_csv
from grader.gradebook import Student


def write_tokens(issued: Iterable[tuple[Student, str]], out: IO[bytes]) -> None:
    rows = [[student.id, student.name, student.email, token] for student, token in issued]
    header = ["id", "name", "email", "token"]
    write_csv([header, *([as_text(cell) for cell in row] for row in rows)], out)
