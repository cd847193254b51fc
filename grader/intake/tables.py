"""The rows of a CSV file as text, however a script or a spreadsheet saved it.

table = read_rows(data, "roster.csv", ["id", "name"])
ids = [row.cells[table.column("id")] for row in table.rows]
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from grader.errors import Location, SubmissionError
from grader.intake.archives import too_large
from grader.intake.bounds import MAX_SHEET_BYTES
from grader.intake.decoding import decode_text
from grader.intake.values import fold
from grader.text import Text, _, listed

DELIMITERS = (",", ";", "\t", "，", "；", "|", " ")
MAX_COLUMNS = 2_000
_MAX_ROWS_ABOVE = 50
_CELLS_PER_ROW = 25
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_INVISIBLE = str.maketrans("\xa0", " ", "\u200b\ufeff\x1a")
_SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Row:
    """`cells` is as long as the header, or longer if the row has values beyond it."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Cells have no surrounding spaces. Blank rows, and repeats of the header, are left out."""

    header: list[str]
    header_line: int
    rows: list[Row]
    above: list[list[str]]
    delimiter: str
    text: str
    broken_lines: Sequence[int] = ()

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` in the header, whatever its case and spacing."""
        header = [column_key(cell) for cell in self.header]
        return next((header.index(key) for key in map(column_key, names) if key in header), None)

    def column(self, name: str) -> int:
        """The position of a column that the header is known to have."""
        position = self.find(name)
        if position is None:
            raise KeyError(name)
        return position


@lru_cache(maxsize=256)
def column_key(title: str) -> str:
    """One spelling for a column's title. NumPy's `savetxt` writes `# ` before the first."""
    return fold(title.lstrip("#'")[:200] or title)


def read_rows(
    data: bytes,
    name: str,
    header: Sequence[str] | HeaderTest,
    *,
    max_rows: int = 200_000,
    max_broken: int = 0,
) -> Table:
    """`header` gives the columns that the header row has, or says whether a row is the header.

    Up to `max_broken` rows with an unclosed quotation mark are passed over, and listed.
    """
    if len(data) > MAX_SHEET_BYTES:
        raise SubmissionError(too_large(MAX_SHEET_BYTES), Location(name))
    if data.startswith(_SPREADSHEET_SIGNATURES):
        raise SubmissionError(
            _("This is a spreadsheet's own format. Use Save As, and choose CSV."), Location(name)
        )
    text = decode_text(data, name)
    declared = _SEPARATOR_LINE.match(text)
    body = "\n" + text[declared.end() :] if declared else text
    delimiters = [declared[1]] if declared and declared[1] in DELIMITERS else DELIMITERS
    tops = {delimiter: _top_rows(body, delimiter) for delimiter in delimiters}
    is_header = header if callable(header) else lambda cells: not _absent(header, cells)
    found = [
        (index, delimiter)
        for delimiter, rows in tops.items()
        for index, row in enumerate(rows)
        if any(row.cells) and is_header(row.cells)
    ]
    if not found:
        raise _no_header(name, header, [row for rows in tops.values() for row in rows])
    index, delimiter = _likeliest(found, tops)
    top = tops[delimiter][index]
    titles = _trimmed(top.cells)
    if len(titles) > MAX_COLUMNS:
        raise _too_big(name, max_rows)
    rows = []
    broken: list[int] = []
    for row in _rows_from(body, delimiter, top.line):
        if not row.cells:
            broken.append(row.line)
            if len(broken) > max_broken:
                raise SubmissionError(unclosed_quote(), Location(name, broken[0]))
        cells = _trimmed(row.cells)
        if cells and cells != titles:
            rows.append(Row(row.line, cells + [""] * (len(titles) - len(cells))))
            if len(rows) > max_rows or len(rows) * len(titles) > max_rows * _CELLS_PER_ROW:
                raise _too_big(name, max_rows)
    above = [row.cells for row in tops[delimiter][:index] if any(row.cells)]
    return Table(titles, top.line, rows, above, delimiter, text, broken)


def _likeliest(found: list[tuple[int, str]], tops: dict[str, list[Row]]) -> tuple[int, str]:
    """The delimiter that splits a header into most cells. A space is the last resort."""
    usual = [place for place in found if place[1] != " "] or found
    first = min(index for index, _delimiter in usual)
    return max(
        (place for place in usual if place[0] == first),
        key=lambda place: len(tops[place[1]][first].cells),
    )


def _rows(text: str, delimiter: str, first_line: int, strict: bool) -> Iterator[Row]:
    lines = islice(io.StringIO(text), first_line - 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            if cells and not (len(cells) == 1 and cells[0].startswith("```")):
                yield Row(line, [cell.translate(_INVISIBLE).strip() for cell in cells])
            line = first_line + reader.line_num
    except csv.Error:
        if strict:
            raise csv.Error(line) from None


def _top_rows(text: str, delimiter: str) -> list[Row]:
    return list(islice(_rows(text[:200_000], delimiter, 1, strict=False), _MAX_ROWS_ABOVE))


def _rows_from(text: str, delimiter: str, line: int) -> Iterator[Row]:
    """A row that cannot be split has no cells, and reading goes on from the line after it."""
    while True:
        try:
            yield from _rows(text, delimiter, line, strict=True)
            return
        except csv.Error as error:
            yield Row(error.args[0], [])
            line = error.args[0] + 1


def unclosed_quote() -> Text:
    return _("A quotation mark in this row is not closed, or a cell is far too long.")


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _absent(columns: Sequence[str], cells: list[str]) -> list[str]:
    present = {column_key(cell) for cell in cells[:MAX_COLUMNS]}
    return [column for column in columns if column_key(column) not in present]


def _no_header(name: str, header: Sequence[str] | HeaderTest, rows: list[Row]) -> SubmissionError:
    if not any(any(row.cells) for row in rows):
        return SubmissionError(_("This table is empty."), Location(name))
    if callable(header):
        return SubmissionError(_("No row has the expected column names."), Location(name))
    nearest = min(rows, key=lambda row: len(_absent(header, row.cells)))
    absent = _absent(header, nearest.cells)
    message = _(
        "The header row lacks {absent}. It should read `{header}`.",
        absent=listed(f"`{column}`" for column in absent),
        header=",".join(header),
    )
    return SubmissionError(message, Location(name, nearest.line))


def _too_big(name: str, max_rows: int) -> SubmissionError:
    message = _(
        "The table is too large. The limits are {rows} rows, {columns} columns and {cells} cells.",
        rows=max_rows,
        columns=MAX_COLUMNS,
        cells=max_rows * _CELLS_PER_ROW,
    )
    return SubmissionError(message, Location(name))
