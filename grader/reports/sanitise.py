"""Keeping a student's text from acting on the page, terminal or CI log that shows it."""

from __future__ import annotations

import re

_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]"  # colour codes go whole, so that coloured output stays readable
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    r"|[\u2028-\u202e\u2066-\u2069]"  # these break or reverse the text around them
    r"|[\ud800-\udfff]"  # these cannot be encoded
)

# GitHub Actions obeys `::command::` at the start of a line, and `##[command]` anywhere in it.
_LOG_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[)", re.MULTILINE)


def printable(text: str) -> str:
    """`text` with no control character but new lines and tabs."""
    return _UNPRINTABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def loggable(text: str) -> str:
    """Printable text in which a CI runner finds no command."""
    return _LOG_COMMAND.sub(r"\g<0> ", printable(text))
