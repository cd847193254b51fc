"""Writing CSV that a spreadsheet shows, and does not run."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO

from grader.intake.values import read_number

_FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")


def as_text(cell: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would take for a formula."""
    harmless = cell == "-" or read_number(cell) is not None
    return f"'{cell}" if _FORMULA.match(cell) and not harmless else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def number_cell(value: float, decimal_mark: str = ".") -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".").replace(".", decimal_mark)


def write_csv(
    rows: Iterable[Sequence[str]],
    out: IO[bytes],
    *,
    delimiter: str = ",",
    bom: bool = True,
    quoted: bool = False,
) -> None:
    """Without a byte order mark, Excel garbles names that are not ASCII."""
    if bom:
        out.write("\ufeff".encode())
    for number, row in enumerate(rows):
        line = io.StringIO()
        # Where Excel splits on semicolons, an unquoted one would start a cell of its own.
        splits = quoted or any(mark in cell for cell in row for mark in ",;\t")
        csv.writer(
            line, delimiter=delimiter, quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL
        ).writerow(row)
        text = line.getvalue()
        if number == 0 and not quoted:
            # Some importers reject a quote straight after the byte order mark.
            text = re.sub(rf'^"([\w ]+)"(?={delimiter})', r"\1", text)
        out.write(text.encode())
