"""The code cells of a notebook. Saved outputs, metadata and cell ids are never looked at."""

from __future__ import annotations

import json
from typing import Any

import msgspec

from grader.errors import Location, SubmissionError
from grader.intake.bounds import MAX_CELLS
from grader.intake.decoding import with_plain_newlines
from grader.text import Text, _


def code_cells(text: str, name: str) -> list[tuple[int, str]]:
    """Each code cell's source, with its number among all the cells, from 1."""
    where = Location(name)
    notebook = _parse(text, name)
    version = notebook.get("nbformat", 4)
    if isinstance(version, int) and version > 4:
        raise SubmissionError(
            _("Notebook format {version} is too new. Save it in format 4.", version=version), where
        )
    cells, source_key = notebook.get("cells"), "source"
    if version in (2, 3):
        cells, source_key = _worksheet_cells(notebook), "input"
    elif version == 1:
        source_key = "code"
    if not isinstance(cells, list):
        raise SubmissionError(_("This notebook has no cells. Save it again from Jupyter."), where)
    if len(cells) > MAX_CELLS:
        raise SubmissionError(
            _("A notebook may have {limit} cells at most.", limit=MAX_CELLS), where
        )
    return [
        (number, _source(cell.get(source_key), version == 2, Location(name, cell=number)))
        for number, cell in enumerate(cells, 1)
        if isinstance(cell, dict) and cell.get("cell_type") == "code"
    ]


def _parse(text: str, name: str) -> dict[str, Any]:
    try:
        notebook = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if not text.strip():
            message = _("This notebook is empty. Save it again from Jupyter.")
        elif "\n<<<<<<< " in text:
            message = _("This notebook has an unresolved Git merge conflict. Resolve it first.")
        elif text.lstrip().startswith("<"):
            message = _("This is a web page, not a notebook. Download the `.ipynb` file itself.")
        else:
            message = _damaged()
        raise SubmissionError(message, Location(name, error.lineno)) from None
    except (RecursionError, ValueError):
        notebook = None
    if not isinstance(notebook, dict):
        raise SubmissionError(_damaged(), Location(name))
    return notebook


def _damaged() -> Text:
    return _("This notebook is damaged or incomplete. Save it again from Jupyter.")


def _worksheet_cells(notebook: dict[str, Any]) -> list[Any] | None:
    try:
        sheets = msgspec.convert(notebook.get("worksheets"), list[dict[str, Any]])
        return [cell for sheet in sheets for cell in msgspec.convert(sheet.get("cells"), list)]
    except msgspec.ValidationError:
        return None


def _source(source: object, lines_lack_ends: bool, where: Location) -> str:
    lines: list[Any] = [] if source is None else source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise SubmissionError(_damaged(), where)
    lines_lack_ends = lines_lack_ends and not any(line.endswith("\n") for line in lines)
    text = ("\n" if lines_lack_ends else "").join(lines)
    # JSON can hold half of a surrogate pair, which nothing downstream could encode.
    return with_plain_newlines(text.encode(errors="replace").decode())
