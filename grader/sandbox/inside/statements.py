"""Splits code into top-level statements, saving what it can from a syntax error, and runs them."""

from __future__ import annotations
import __future__

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType

_CONTINUES_A_STATEMENT = re.compile(r"\s|$|[#)\]}]|(else|elif|except|finally)\b")
_DEFINED_NAME = re.compile(r"^(?:def|async def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_UNFINISHED = ("never closed", "unterminated triple-quoted", "unexpected EOF")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class OutOfTime(BaseException):
    """Not an `Exception`, so that a student's `except Exception` lets it through."""


@dataclass
class Statement:
    line: int
    names: list[str]  # what it would define
    node: ast.stmt | SyntaxError

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)


class Runner:
    """Runs statements in one module, as a notebook would: `await` is allowed at the top level."""

    def __init__(self, module: ModuleType) -> None:
        self._namespace = vars(module)
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def run(self, statement: Statement, filename: str) -> None:
        if isinstance(statement.node, SyntaxError):
            raise statement.node
        tree = ast.Module([statement.node], [])
        code = compile(tree, filename, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        result = eval(code, self._namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            asyncio.run(result)


def split(code: str, filename: str) -> list[Statement]:
    try:
        return list(_statements(ast.parse(code, filename)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return list(_salvage(code.split("\n"), filename))


def _statements(tree: ast.Module) -> Iterator[Statement]:
    for node in tree.body:
        # `import a, b` still imports b when a is missing.
        parts: list[ast.stmt] = [node]
        if isinstance(node, ast.Import):
            parts = [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        for part in parts:
            yield Statement(node.lineno, sorted(set(_bound_names(part))), part)


def _bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple | ast.List | ast.Starred):
        for child in ast.iter_child_nodes(node):
            yield from _bound_names(child)


def _salvage(lines: list[str], filename: str) -> Iterator[Statement]:
    """Parse from one unindented line to the next, taking more where a string or bracket is open."""
    starts = [
        number
        for number, line in enumerate(lines)
        if number == 0 or not (_CONTINUES_A_STATEMENT.match(line) or lines[number - 1][:1] == "@")
    ] + [len(lines)]
    first = 0
    while first < len(starts) - 1:
        errors: list[SyntaxError] = []
        for last in range(first + 1, len(starts)):
            block = "\n".join(lines[starts[first] : starts[last]])
            try:
                tree = ast.parse("\n" * starts[first] + block, filename)
            except SyntaxError as error:
                errors.append(error)
                if any(sign in error.msg for sign in _UNFINISHED):
                    continue
            except (ValueError, RecursionError, MemoryError) as error:
                errors.append(SyntaxError(str(error), (filename, starts[first] + 1, 1, "")))
            else:
                yield from _statements(tree)
                errors, first = [], last
            break
        if errors:
            block = "\n".join(lines[starts[first] : starts[first + 1]])
            names = [a or b for a, b in _DEFINED_NAME.findall(block)]
            errors[0].filename = filename
            errors[0].lineno = min(errors[0].lineno or starts[first] + 1, starts[first + 1])
            yield Statement(starts[first] + 1, names, errors[0])
            first += 1
