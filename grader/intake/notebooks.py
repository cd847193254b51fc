"""The cells of a notebook, or of a script as one cell."""

from __future__ import annotations

import base64
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from grader.errors import Location, SubmissionError
from grader.intake.bounds import MAX_CELLS, MAX_CODE_BYTES, size_in_words
from grader.intake.decoding import decode_text, with_plain_newlines
from grader.intake.names import canonical
from grader.text import Text, _

_RASTER = re.compile("(image/)?(png|jpeg|gif|webp)")


class TypedCell(NamedTuple):
    """`number` counts all of a notebook's cells, from 1. A script has none."""

    number: int | None
    source: str
    is_code: bool = True


class SavedCell(NamedTuple):
    """A cell with what was saved in it. `pictures` are its plots, or its attachments by name."""

    source: str
    is_code: bool
    printed: str
    pictures: dict[str, bytes]


def saved_cells(data: bytes, name: str) -> list[SavedCell]:
    return [
        SavedCell(typed.source, typed.is_code, *_saved(cell))
        for typed, cell in _notebook_cells(_parse(decode_text(data, name), name), name)
    ]


def code_of(data: bytes, name: str) -> str | None:
    """None if the file is damaged."""
    try:
        return "\n".join(cell.source for cell in read_cells(data, name) if cell.is_code).strip()
    except SubmissionError:
        return None


def without_code(data: bytes, name: str) -> bytes:
    """The notebook with its text cells and plots, and nothing that could be run."""
    notebook = _parse(decode_text(data, name), name)
    for typed, cell in _notebook_cells(notebook, name):
        if typed.is_code:
            cell.update(dict.fromkeys(cell.keys() & {"source", "input", "code"}, ""))
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def read_cells(data: bytes, name: str) -> list[TypedCell]:
    text = decode_text(data, name)
    cells = [TypedCell(None, text)]
    if canonical(name).endswith(".ipynb") or re.match(r'\s*\{\s*"(cells|nbformat|metadata)"', text):
        cells = [typed for typed, _cell in _notebook_cells(_parse(text, name), name)]
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE_BYTES:
        raise SubmissionError(
            _("The code is longer than the limit of {limit}.", limit=size_in_words(MAX_CODE_BYTES)),
            Location(name),
        )
    return cells


def _notebook_cells(notebook: dict[str, Any], name: str) -> list[tuple[TypedCell, dict[str, Any]]]:
    where = Location(name)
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
    typed = []
    for number, cell in enumerate(cells, 1):
        if isinstance(cell, dict):
            is_code = cell.get("cell_type") == "code"
            source = _source(cell.get(source_key if is_code else "source"), version in (2, 3))
            if source is None and is_code:
                raise SubmissionError(_damaged(), Location(name, cell=number))
            typed.append((TypedCell(number, source or "", is_code), cell))
    return typed


def _saved(cell: dict[str, Any]) -> tuple[str, dict[str, bytes]]:
    """Outputs are only ever shown, so a damaged one is passed over."""
    bundles: dict[str, dict[str, Any]] = {}
    with suppress(msgspec.ValidationError):
        bundles |= msgspec.convert(cell.get("attachments", {}), dict[str, dict[str, Any]])
        outputs = msgspec.convert(cell.get("outputs", []), list[dict[str, Any]])
        for number, output in enumerate(outputs):
            bundles[str(number)] = msgspec.convert(output.get("data", output), dict[str, Any])
    printed, pictures = [], {}
    for name, bundle in bundles.items():
        raster = (content for kind, content in bundle.items() if _RASTER.fullmatch(kind))
        if encoded := _source(next(raster, None), False):
            with suppress(ValueError):
                pictures[name] = base64.b64decode(encoded)
        elif drawing := _source(bundle.get("image/svg+xml"), False):
            pictures[name] = drawing.encode()
        else:
            text = bundle.get("text/plain") or bundle.get("text") or bundle.get("evalue")
            printed.append((_source(text, False) or "").rstrip())
    return "\n".join(printed).strip("\n"), pictures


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


def _source(source: object, may_lack_ends: bool) -> str | None:
    lines: list[Any] = [] if source is None else source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        return None
    lack_ends = may_lack_ends and lines and not lines[0].endswith(("\n", "\r"))
    text = ("\n" if lack_ends else "").join(lines)
    # JSON can hold half of a surrogate pair, which nothing downstream could encode.
    return with_plain_newlines(text.encode(errors="replace").decode())
