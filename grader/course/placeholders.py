"""Puts a variant's numbers into a file that is written with the default ones.

    A batch of **3** goes through **2→4→1**. <!-- vary: batch, network -->
    W1: [4, 2]  # vary: [hidden, inputs]

The comment lists Python expressions. What each gives for the defaults is found in the line, in
order, and replaced. On a line of its own, the comment speaks of the paragraph below it.

    <!-- variant only: Your interval must be {interval}. -->

This paragraph of a handout is left out with the default numbers.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from grader.errors import CourseError, Location
from grader.text import Text, _

Scopes = tuple[dict[str, Any], dict[str, Any]]
"""The names that expressions may use: with the default numbers, and with the variant's."""

_COMMENT = re.compile(r"[ \t]{0,99}(?:<!-- ?vary:(.{0,999}?)-->|# ?vary:([^\r\n]*))")
_VARIANT_ONLY = re.compile(r"^<!-- variant only:\s*(.*?)\s*-->(\s*)", re.MULTILINE | re.DOTALL)
_FIELD = re.compile(r"\{([^{}]+)\}")
_PARAGRAPH = re.compile(r"\s*(?:.*\S.*\n?)*")


def without_comment(text: str) -> str:
    return _COMMENT.sub("", text) if "vary:" in text else text


def expressions_in(text: str) -> list[str]:
    fields = (_FIELD.findall(words) for words, _space in _VARIANT_ONLY.findall(text))
    return [*(html or plain for html, plain in _COMMENT.findall(text)), *chain(*fields)]


def fill_file(data: bytes, file: str, scopes: Scopes | None) -> bytes:
    """With no `scopes`, the numbers stay and only the comments go."""
    if not re.search(rb"(?:<!--|#) ?(?:vary|variant only):", data):
        return data
    if file.endswith(".ipynb"):
        return map_cells(data, lambda text: _filled(text, file, scopes))
    return _filled(data.decode("utf-8-sig"), file, scopes).encode()


def map_cells(data: bytes, change: Callable[[str], str], first_code: bool = False) -> bytes:
    """Change the text of each cell of a notebook, or only of its first cell of code."""
    notebook = json.loads(data)
    cells = notebook["cells"]
    for cell in [c for c in cells if c["cell_type"] == "code"][:1] if first_code else cells:
        cell["source"] = change("".join(cell["source"])).splitlines(keepends=True)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def _filled(text: str, file: str, scopes: Scopes | None) -> str:
    # From the last comment up, so that each one above keeps its position and its line's number.
    for comment in reversed(list(_COMMENT.finditer(text))):
        start = text.rfind("\n", 0, comment.start()) + 1
        before, (line, newline, after) = text[:start], text[start:].partition("\n")
        passage = without_comment(line) + newline
        if not passage.strip():
            if not before.strip() or re.search(r"\n\r?\n\Z", before):
                after = after.lstrip("\r\n")
            passage = _PARAGRAPH.findall(after)[0]
            after = after[len(passage) :]
        if scopes:
            place = Location(file, before.count("\n") + 1)
            old, new = (_values(comment[1] or comment[2], scope, place) for scope in scopes)
            passage = _replaced(passage, old, new, place)
        text = before + passage + after

    def paragraph(found: re.Match[str]) -> str:
        if not scopes:
            return ""
        scope, place = scopes[1], Location(file, text.count("\n", 0, found.start()) + 1)
        return (
            _FIELD.sub(lambda field: ", ".join(_values(field[1], scope, place)), found[1])
            + found[2]
        )

    return _VARIANT_ONLY.sub(paragraph, text)


def _values(expressions: str, scope: dict[str, Any], place: Location) -> list[str]:
    try:
        values = eval(f"[{expressions}]", dict(scope))
    except Exception as error:
        raise CourseError(Text.verbatim(f"{type(error).__name__}: {error}"), place) from None
    return [_written(value, place.file.endswith((".py", ".ipynb"))) for value in values]


def _written(value: object, is_python: bool, is_inner: bool = False) -> str:
    """As a person would type it: `0.5`, `2` for 2.0, `1/3` for a Fraction, `[4, 2]`, `(0, 1)`."""
    if isinstance(value, list | tuple):
        entries = ", ".join(_written(entry, is_python, True) for entry in value)
        return (
            f"[{entries}]" if isinstance(value, list) else f"({entries}{',' * (len(value) == 1)})"
        )
    if is_python and isinstance(value, bool | float):
        return repr(value if isinstance(value, bool) else float(value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value + 0:.10g}"
    return f'"{value}"' if is_python and is_inner and isinstance(value, str) else str(value)


def _replaced(passage: str, old: list[str], new: list[str], place: Location) -> str:
    placings = _placings(passage, old, 0)
    starts = next(placings, None)
    if starts is None or len(old) != len(new) or next(placings, None) is not None:
        message = _(
            "With the default numbers, this `vary:` comment gives {values}. The text must hold "
            "these in order, in just one way. An f-string can take in the words around one.",
            values=", ".join(f"`{value}`" for value in old),
        )
        raise CourseError(message, place)
    for start, found, wanted in reversed(list(zip(starts, old, new, strict=True))):
        passage = passage[:start] + wanted + passage[start + len(found) :]
    return passage


def _placings(passage: str, values: list[str], start: int) -> Iterator[list[int]]:
    """Each way to find the values in order. `3` is not found in `300`, `0.3` or `W3`."""
    if not values:
        yield []
        return
    value = values[0]
    left = r"(?<![A-Za-z0-9_])(?<!\d\.)" if re.match(r"\w", value, re.ASCII) else ""
    right = r"(?!\.?\d)" if value[-1:].isdigit() else ""
    for found in re.compile(left + re.escape(value) + right).finditer(passage, start):
        for rest in _placings(passage, values[1:], found.end()):
            yield [found.start(), *rest]
