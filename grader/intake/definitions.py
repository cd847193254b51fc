"""Which top-level names code defines, read line by line so that broken code still tells."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from grader.errors import SubmissionError
from grader.intake.magics import Scanner, cell_magic, to_python, without_leading_indent
from grader.intake.notebooks import read_cells

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*+(?![.\[])")
_HEADER = re.compile(r"(?:async\s++)?(?:def|class)\s++(\w++)")
_TARGETS = re.compile(r"([\w\s,.*()\[\]]++)(?::[^=]*+)?=(?!=)")
_CALL = re.compile(r"\w\(")
_IMPORT = re.compile(r"(?:from\s++([\w.]++)\s++)?import\b(.*)", re.DOTALL)
_DOES_NOTHING = re.compile(r"""pass\b|\.\.\.|return(\s++None)?\s*+$|[rR]?["']""")


@dataclass
class Definitions:
    """`unwritten` are the functions in `own` that are still stubs. `modules` are those imported."""

    own: set[str] = field(default_factory=set)
    unwritten: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    starred: set[str] = field(default_factory=set)
    is_readable: bool = True

    @property
    def written(self) -> set[str]:
        return self.own - self.unwritten


def defined_names(data: bytes, name: str) -> frozenset[str]:
    """The names that a script or notebook binds by `def`, `class` or `=`, in any top-level block.

    A file that cannot be read defines nothing.
    """
    return frozenset(file_definitions(data, name).own)


def file_definitions(data: bytes, name: str) -> Definitions:
    try:
        cells = read_cells(data, name)
    except SubmissionError:
        return Definitions(is_readable=not data.strip())
    return definitions(cell.source for cell in cells if cell.is_code)


def definitions(sources: Iterable[str]) -> Definitions:
    """The same for the sources of a notebook's cells, or for one script's."""
    found = Definitions()
    for source in sources:
        magic = cell_magic(source)
        if magic and not magic.runs_body and magic.name not in ("writefile", "file"):
            continue
        for statement, body in _top_level(to_python(without_leading_indent(source)).code):
            _add(found, statement, body)
    return found


def _add(found: Definitions, statement: str, body: list[str]) -> None:
    if header := _HEADER.match(statement):
        found.own.add(header[1])
        found.unwritten.discard(header[1])
        if statement.startswith("def") and _is_stub(body or [statement.rpartition(":")[2].strip()]):
            found.unwritten.add(header[1])
    elif imports := _IMPORT.match(statement):
        entries = [entry.split() for entry in re.split(r"[,()\\]", imports[2]) if entry.strip()]
        found.imported.update(entry[-1] for entry in entries)
        found.modules.update([imports[1]] if imports[1] else (entry[0] for entry in entries))
        if imports[1] and ["*"] in entries:
            found.starred.add(imports[1])
    else:
        for part in statement.split(";"):
            position = 0
            while (targets := _TARGETS.match(part, position)) and not _CALL.search(targets[1]):
                names = [name for name in _NAME.findall(targets[1]) if not keyword.iskeyword(name)]
                if "[" not in targets[1].lstrip("[ "):
                    found.own.update(names)
                position = targets.end()


def _is_stub(body: list[str]) -> bool:
    return body[-1].startswith("raise NotImplementedError") or all(map(_DOES_NOTHING.match, body))


def _top_level(code: str) -> list[tuple[str, list[str]]]:
    """Each statement outside functions and classes. A `def` comes with those of its own block."""
    found: list[tuple[str, list[str]]] = []
    header_indent = body_indent = None
    for indent, statement in _statements(code):
        if header_indent is not None and indent > header_indent:
            body_indent = body_indent or indent
            if indent == body_indent:
                found[-1][1].append(statement)
        else:
            header_indent, body_indent = indent if _HEADER.match(statement) else None, None
            found.append((statement, []))
    return found


def _statements(code: str) -> Iterator[tuple[int, str]]:
    """Each logical line and its indent. What follows a `#` is of no interest, even in a string."""
    scanner = Scanner()
    statements: list[list[str]] = []
    for line in code.split("\n"):
        if scanner.starts_statement(line) or not statements:
            statements.append([])
        statements[-1].append(line.partition("#")[0])
        scanner.feed(line)
    for lines in statements:
        text = " ".join(lines).expandtabs()
        if text.strip():
            yield len(text) - len(text.lstrip()), text.strip()
