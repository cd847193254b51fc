"""Turning IPython's additions into plain Python, line for line. Nothing here compiles any code."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, field

_RUNS_ITS_BODY = {"time", "timeit", "capture", "prun", "debug", "memit", "python", "python3"}
_CHANGES_NOTHING = re.compile(
    r"% ?(matplotlib|config|load_ext|reload_ext|autoreload|aimport)\b|%%(time|capture)\b"
)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_ESCAPE = re.compile(
    r"!(?!=)|%%|% ?[A-Za-z_]|\?"
    r"|[\w.*]++\?{1,2}\s*+(#|$)"
    r"|(pip3?|conda|mamba|apt|apt-get) ++(install|uninstall|list|show)\b"
)
_ASSIGNED_ESCAPE = re.compile(
    r"""((?:[\w.,* ]|\[(?:\w++|"\w*+"|'\w*+')\])++=\s*+)(!(?!=).*|%[A-Za-z_].*)"""
)
_TIME = re.compile(r"%time\s++(?:--no-raise-error\s++)?(?=[^!%#])")
_RUN = re.compile(r"""%run\s++(?:-i\s++)?["']?(?:\./)?([^\W\d]\w*+)(?:\.py)?["']?\s*$""")
_TOKEN = re.compile(r"""\\.|\\$|'''|\"\"\"|['"#()\[\]{}]""")
_NEVER_IN_BRACKETS = re.compile(r"(def|class|import) ")
_COLAB_MARK = "# Commented out IPython magic to ensure Python compatibility."


@dataclass
class Translation:
    """`skipped` holds the numbers of the lines that do not run and that a student might miss."""

    code: str
    skipped: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class CellMagic:
    name: str
    arguments: list[str]
    line: int
    body: str

    @property
    def runs_body(self) -> bool:
        return self.name in _RUNS_ITS_BODY


class Scanner:
    """Follows strings, brackets and backslashes, to know whether a line starts a statement."""

    def __init__(self) -> None:
        self.quote = ""
        self.depth = 0
        self.continued = False

    @property
    def at_statement(self) -> bool:
        return not (self.quote or self.depth or self.continued)

    def starts_statement(self, line: str) -> bool:
        return self.at_statement or (not self.quote and bool(_NEVER_IN_BRACKETS.match(line)))

    def feed(self, line: str) -> None:
        if not self.quote and _NEVER_IN_BRACKETS.match(line):
            self.depth = 0  # A bracket left open above must not hide the rest of a script.
        self.continued = False
        position = 0
        while match := _TOKEN.search(line, position):
            token, position = match[0], match.end()
            if token == "\\":
                self.continued = True
            elif self.quote:
                if token.startswith(self.quote):
                    position, self.quote = match.start() + len(self.quote), ""
            elif token == "#":
                break
            elif token[0] in "'\"":
                self.quote = token
            elif token in "([{":
                self.depth += 1
            elif token in ")]}":
                self.depth = max(0, self.depth - 1)
        if len(self.quote) == 1 and not self.continued:
            self.quote = ""


def cell_magic(source: str) -> CellMagic | None:
    """The `%%magic` that heads a cell, after any blank lines and comments."""
    lines = source.split("\n")
    for number, line in enumerate(lines, 1):
        if match := _CELL_MAGIC.match(line):
            return CellMagic(match[1], match[2].split(), number, "\n".join(lines[number:]))
        if line.strip() and not line.lstrip().startswith("#"):
            break
    return None


def without_leading_indent(source: str) -> str:
    """IPython runs a cell whose lines are all indented alike."""
    lines = source.split("\n")
    first = next((line for line in lines if line.strip()[:1] not in ("", "#")), "")
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    return "\n".join(line.removeprefix(indent) for line in lines)


def to_python(source: str, modules: Container[str] = ()) -> Translation:
    """Replace each magic, shell escape and `name?`. `%run` of one of `modules` imports it."""
    lines = source.split("\n")
    scanner = Scanner()
    skipped = []
    from_colab = in_dropped_command = after_comment = False
    for index, line in enumerate(lines):
        if in_dropped_command:
            lines[index], in_dropped_command = "", line.endswith("\\")
            continue
        if line == _COLAB_MARK and not scanner.quote:
            from_colab = True
            _restore_colab_cell(lines, index + 1)
        elif from_colab and not scanner.quote:
            line = _restore_colab_line(line, scanner.at_statement, after_comment)
        if scanner.at_statement:
            statement = line.lstrip()
            python, dropped = _statement(statement, modules)
            line = line[: len(line) - len(statement)] + python
            in_dropped_command = dropped and statement.endswith("\\")
            if dropped and not _CHANGES_NOTHING.match(statement):
                skipped.append(index + 1)
        lines[index] = line
        after_comment = line.startswith("#") if line.strip() else after_comment
        scanner.feed(line)
    return Translation("\n".join(lines), skipped)


def _statement(statement: str, modules: Container[str]) -> tuple[str, bool]:
    """The Python for one line, and whether something was dropped to get it."""
    if timed := _TIME.match(statement):
        statement = statement[timed.end() :]
    if (run := _RUN.match(statement)) and f"{run[1]}.py" in modules:
        return f"from {run[1]} import *", False
    if _ESCAPE.match(statement):
        return "pass", True
    if assigned := _ASSIGNED_ESCAPE.match(statement):
        target, command = assigned.groups()
        if timed := _TIME.match(command):
            return target + command[timed.end() :], False
        return target + ("[]" if command.startswith("!") else "None"), True
    return statement, False


def _restore_colab_cell(lines: list[str], start: int) -> None:
    """Colab's script export comments out the whole of a cell that begins with `%%time`."""
    end = start
    while end < len(lines) and lines[end].startswith("#") and lines[end] != _COLAB_MARK:
        end += 1
    cell = [line[2:] for line in lines[start:end]]
    magic = cell_magic("\n".join(cell))
    if magic and magic.runs_body:
        lines[start:end] = cell


def _restore_colab_line(line: str, at_statement: bool, after_comment: bool) -> str:
    """It also comments out every line that starts with `%`, even one that continues a `print(`."""
    if at_statement and line.startswith(("# %time ", "# %run ")):
        return line[2:]
    # Under another comment, the line is part of a block that the student commented out.
    indented = re.match(r"# \s++%[A-Za-z]" if at_statement else r"# \s++%", line)
    return line[2:] if indented and not after_comment else line
