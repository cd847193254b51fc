"""The small faults that can be made in a piece of Python, each as a change to its text."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence, Set
from itertools import accumulate
from typing import Any

_OPERATORS: dict[type, tuple[str, str]] = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "*"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.MatMult: ("@", "*"),
    ast.Lt: ("<", ">"),
    ast.Gt: (">", "<"),
    ast.LtE: ("<=", "<"),
    ast.GtE: (">=", ">"),
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.And: ("and", "or"),
    ast.Or: ("or", "and"),
}
_OPPOSITES = {"sum": "mean", "max": "min", "argmax": "argmin", "maximum": "minimum", "triu": "tril"}
_OPPOSITES |= {other: name for name, other in _OPPOSITES.items()}
_TAKES_AN_AXIS = re.compile(
    r"sum|mean|var|std|a?(max|min)|arg(max|min)|(log_)?softmax|logsumexp|cumsum|cat|concatenate"
    r"|stack|(un)?squeeze|transpose|swapaxes|size"
)
_ONLY_TELLS = re.compile(r"(p?print|display|(plt|fig|axe?s?|logging|logger|warnings)\b.*)")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

Change = tuple[int, int, str]
"""The bytes from one offset to another, and what takes their place."""


def faulty_versions(source: str, statements: Sequence[ast.stmt]) -> Iterator[str]:
    """`source`, with one fault in one of these statements of it."""
    maker = _FaultMaker(text := source.encode())
    changes = (change for each in statements for change in maker.changes(each, is_axis=False))
    for start, end, new in sorted(set(changes)):
        yield (text[:start] + new.encode() + text[end:]).decode()


def needed(statements: Sequence[ast.stmt], graded: Set[str]) -> list[ast.stmt]:
    """Those that graded names may depend on. A fault in an experiment costs nobody a point."""
    waiting = [each for each in statements if not _cannot_matter(each)]
    data = {n for each in waiting if not isinstance(each, _DEFINITIONS) for n in _bound(each)}
    names, found = set(graded), []

    def is_needed(statement: ast.stmt) -> bool:
        may_change = set() if _only_binds(statement) else _mentioned(statement) & data
        return not names.isdisjoint(_bound(statement) | may_change)

    while more := [each for each in waiting if is_needed(each)]:
        found += more
        waiting = [each for each in waiting if each not in more]
        names.update(*map(_mentioned, more))
    return found


class _FaultMaker:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]

    def changes(self, node: ast.AST, is_axis: bool) -> Iterator[Change]:
        if _cannot_matter(node):
            return
        if (number := _whole_number(node)) is not None:
            axis = {0: 1, 1: 0, -1: 0, -2: -1}.get(number, number - 1)
            yield *self._span(node), str(axis if is_axis else number + (-1 if number < 0 else 1))
            return
        yield from self._own_changes(node)
        called = _called(node)
        for field, value in ast.iter_fields(node):
            if field in ("annotation", "returns") or (field == "args" and "seed" in called):
                continue
            is_axis = (field == "args" and bool(_TAKES_AN_AXIS.fullmatch(called))) or (
                isinstance(node, ast.keyword) and node.arg in ("dim", "axis")
            )
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from self.changes(child, is_axis)

    def _own_changes(self, node: ast.AST) -> Iterator[Change]:
        if _can_be_dropped(node):
            yield *self._span(node), "pass"
        match node:
            case (
                ast.BinOp(left, operator, right)
                | ast.AugAssign(left, operator, right)
                | ast.Compare(left, [operator], [right])
                | ast.BoolOp(operator, [left, right, *_])
            ) if type(operator) in _OPERATORS:
                old, new = _OPERATORS[type(operator)]
                between = re.compile(rb"(?:#.*|[\s()\\])*+").match(self._text, self._span(left)[1])
                if between and between.end() < self._span(right)[0]:
                    yield between.end(), between.end() + len(old), new
            case ast.UnaryOp(ast.USub() | ast.Invert() | ast.Not() as sign):
                start = self._span(node)[0]
                yield start, start + (len("not") if isinstance(sign, ast.Not) else 1), ""
            case ast.Attribute(attr="T" | "mT" as name):
                end = self._span(node)[1]
                yield end - len(f".{name}"), end, ""
            case ast.Call(ast.Attribute(attr=name) as function) if name in _OPPOSITES:
                end = self._span(function)[1]
                yield end - len(name), end, _OPPOSITES[name]
            case ast.Constant(bool(value)):
                yield *self._span(node), str(not value)
            case ast.Constant(float(value)):
                # Twice an epsilon is still an epsilon.
                yield *self._span(node), repr(2 * value if value >= 1e-3 else 0.1)

    def _span(self, node: Any) -> tuple[int, int]:
        start, end = self._line_starts[node.lineno - 1], self._line_starts[node.end_lineno - 1]
        return start + node.col_offset, end + node.end_col_offset


def _cannot_matter(node: ast.AST) -> bool:
    match node:
        case ast.Assert() | ast.Raise() | ast.JoinedStr() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(function)):
            return bool(_ONLY_TELLS.fullmatch(ast.unparse(function)))
        case ast.If(test) if "__name__" in _mentioned(test):
            return True
        case ast.If(body=body, orelse=orelse) | ast.For(body=body, orelse=orelse):
            # A condition that guards `raise` is behaviour, and one that guards `print` is not.
            return all(_cannot_matter(s) and type(s) is not ast.Raise for s in (*body, *orelse))
    return False


def _can_be_dropped(node: ast.AST) -> bool:
    """Not a first assignment, without which the code only crashes."""
    match node:
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Break() | ast.Continue():
            return True
        case ast.Assign([ast.Name(name)], value):
            return name in _mentioned(value)
        case ast.Assign([ast.Subscript() | ast.Attribute()]):
            return True
    return False


def _whole_number(node: ast.AST) -> int | None:
    match node:
        case ast.Constant(value) if type(value) is int:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(value)) if type(value) is int:
            return -value
    return None


def _called(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _only_binds(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name | ast.Tuple) for target in statement.targets)
    return isinstance(statement, _DEFINITIONS)


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    return _stored(statement) & _mentioned(statement)


def _stored(node: ast.AST) -> set[str]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _mentioned(node: ast.AST) -> set[str]:
    """Less the names that are local to a function or a comprehension in it."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = set().union(*map(_mentioned, ast.iter_child_nodes(node)))
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        names -= _stored(node) | {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
    return names.difference(*map(_stored, getattr(node, "generators", [])))
