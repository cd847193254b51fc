"""Finds the texts that need translating, and those that a catalogue lacks or gets wrong."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import Formatter

import msgspec

from grader.checks.collection import goal_of
from grader.course import Assignment, Course
from grader.course.layout import SHARED_PACKAGES, source_files
from grader.text import Text


def texts_in_python(paths: Iterable[Path]) -> Iterator[str]:
    """Each `_("...")`, and each check's goal and plain messages."""
    for path in paths:
        is_check_file = path.name.startswith("test_")
        for node in ast.walk(ast.parse(path.read_bytes(), path)):
            match node:
                case ast.Call(func=ast.Name(id="_"), args=[ast.Constant(value=str(text)), *_rest]):
                    yield text
                case ast.Call() if is_check_file:
                    yield from _plain_messages(node)
                case ast.FunctionDef(name=name) if is_check_file and name.startswith("test"):
                    yield goal_of(ast.get_docstring(node))
                case ast.Assert(msg=ast.Constant(value=str(text))) if is_check_file:
                    yield text.strip()


def texts_of_course(course: Course) -> list[str]:
    """What the assignments share: course.yaml and the packages beside it."""
    code = [path for name in SHARED_PACKAGES for path in _python_files(course.folder / name)]
    return [*texts_in_record(course.outline), *texts_in_python(code)]


def texts_of_assignment(assignment: Assignment) -> list[str]:
    code = [path for path in _python_files(assignment.folder) if not assignment.is_handed_out(path)]
    starter = assignment.starter_instructions
    return [*texts_in_record(assignment.rubric), *starter, *texts_in_python(code)]


def untranslated(texts: Iterable[str], messages: Mapping[str, str]) -> list[str]:
    """The texts with no translation, or with one whose placeholders differ."""
    return [
        text
        for text in dict.fromkeys(texts)
        if text and (text not in messages or _placeholders(messages[text]) != _placeholders(text))
    ]


def texts_in_record(record: msgspec.Struct) -> list[str]:
    texts: list[Text] = []
    msgspec.to_builtins(record, enc_hook=texts.append)
    return [text.source for text in texts]


def _plain_messages(call: ast.Call) -> Iterator[str]:
    """The strings in `fail("...")`, `report.note("...")` and `hint="..."`."""
    given = [keyword.value for keyword in call.keywords if keyword.arg == "hint"]
    if ast.unparse(call.func) in ("fail", "report.note", "NotStartedError"):
        given += call.args[:1]
    for node in given:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def _python_files(folder: Path) -> list[Path]:
    return [path for path in source_files(folder) if path.suffix == ".py"]


def _placeholders(text: str) -> set[str] | None:
    try:
        return {name for _text, name, _format, _kind in Formatter().parse(text) if name is not None}
    except ValueError:  # a lone brace, in a text that takes no values
        return None
