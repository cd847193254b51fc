"""Splits code into top-level statements, saving what it can from a syntax error, and runs them."""

from __future__ import annotations
import __future__

import ast
import inspect
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType

_CONTINUES_A_STATEMENT = re.compile(r"\s|$|[#)\]}]|(else|elif|except|finally)\b")
_DEFINED_NAME = re.compile(r"^(?:def|async def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_UNFINISHED = ("never closed", "unterminated triple-quoted", "unexpected EOF")
_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")
_BLOCK_STATEMENTS = 256  # parsed at a time: a tree takes hundreds of times the memory of its text
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class OutOfTime(BaseException):
    """Not an `Exception`, so that a student's `except Exception` lets it through."""


@dataclass(slots=True)
class Statement:
    line: int
    names: tuple[str, ...]  # what it would define
    is_definition: bool
    is_guarded: bool  # it stands under `if __name__ == "__main__":`
    is_inert: bool  # running it does nothing but define its names
    origin: tuple[str, int] | SyntaxError  # a block of text, and which of its statements this is

    @property
    def is_broken(self) -> bool:
        return isinstance(self.origin, SyntaxError)

    @property
    def node(self) -> ast.stmt | SyntaxError:
        if isinstance(self.origin, SyntaxError):
            return self.origin
        block, place = self.origin
        return _parse(block)[place][0]


class Runner:
    """Runs statements in one module, as a notebook would: `await` is allowed at the top level."""

    def __init__(self, module: ModuleType) -> None:
        self._namespace = vars(module)
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def run(self, statement: Statement, filename: str) -> None:
        if isinstance(node := statement.node, SyntaxError):
            raise node
        if node.lineno != statement.line:  # it was parsed without the lines above its block
            ast.increment_lineno(node, statement.line - node.lineno)
        code = compile(ast.Module([node], []), filename, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        result = eval(code, self._namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            asyncio.run(result)


def split(code: str, filename: str) -> Iterator[Statement]:
    """Parse from one unindented line to a later one, leaving out what Python cannot read."""
    lines = code.split("\n")
    starts = [
        number
        for number, line in enumerate(lines)
        if number == 0 or not (_CONTINUES_A_STATEMENT.match(line) or lines[number - 1][:1] == "@")
    ] + [len(lines)]
    first, end = 0, len(starts) - 1
    last, may_grow = min(_BLOCK_STATEMENTS, end), True
    while first < end:
        above = starts[first]
        block = "\n".join(lines[above : starts[last]])
        try:
            nodes = _parse(block)
        except SyntaxError as error:
            if may_grow and last < end and any(sign in error.msg for sign in _UNFINISHED):
                last = min(2 * last - first, end)
                continue
            line = above + (error.lineno or 1)
            last, may_grow = min(bisect_right(starts, line - 1), last) - 1, False
            if last > first:
                continue
            last = first + 1
            names = _DEFINED_NAME.findall("\n".join(lines[above : starts[last]]))
            failure = SyntaxError(error.msg, (filename, min(line, starts[last]), 1, ""))
            yield Statement(
                above + 1, tuple(a or b for a, b in names), False, False, False, failure
            )
        else:
            for place, (node, line, is_guarded) in enumerate(nodes):
                bound, defines = tuple(_bound_names(node)), isinstance(node, _DEFINITIONS)
                yield Statement(
                    above + line, bound, defines, is_guarded, _is_inert(node), (block, place)
                )
        first, last, may_grow = last, min(last + _BLOCK_STATEMENTS, end), True


@lru_cache(maxsize=128)
def _parse(block: str) -> list[tuple[ast.stmt, int, bool]]:
    """Each statement, its line in the block, and whether it is under the main guard."""
    try:
        return list(_flatten(ast.parse(block).body, is_guarded=False))
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error), ("", block.count("\n") + 1, 1, "")) from None


def _flatten(nodes: list[ast.stmt], is_guarded: bool) -> Iterator[tuple[ast.stmt, int, bool]]:
    for node in nodes:
        if isinstance(node, ast.If) and ast.unparse(node.test) in _GUARDS:
            yield from _flatten(node.orelse, is_guarded)
            yield from _flatten(node.body, is_guarded=True)
        elif isinstance(node, ast.Import):  # `import a, b` still imports b when a is missing
            for alias in node.names:
                yield ast.copy_location(ast.Import([alias]), node), node.lineno, is_guarded
        else:
            yield node, node.lineno, is_guarded


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        is_plain = all(isinstance(target, ast.Name) for target in node.targets)
        return is_plain and not _has_call([node.value])
    if isinstance(node, ast.AnnAssign):
        return isinstance(node.target, ast.Name) and not _has_call(filter(None, [node.value]))
    if isinstance(node, ast.FunctionDef):
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        return not node.decorator_list and not _has_call(defaults)
    return False


def _has_call(values: Iterable[ast.expr]) -> bool:
    parts = (v for value in values if type(value) is not ast.Constant for v in ast.walk(value))
    return any(isinstance(part, ast.Call | ast.NamedExpr) for part in parts)


def _bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _bound_names(target)
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple | ast.List | ast.Starred):
        for child in ast.iter_child_nodes(node):
            yield from _bound_names(child)
