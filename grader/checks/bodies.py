"""What of an `@inside` function goes to the student's process: its body, and what that imports."""

from __future__ import annotations

import ast
import builtins
import inspect
import symtable
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NoReturn

from grader.checks.course_code import CourseCode, running_course
from grader.course.graded_names import BODY_DECORATORS, decorator_names
from grader.errors import CourseError
from grader.text import Text, _

Import = ast.Import | ast.ImportFrom


@dataclass
class Shipment:
    """A body as it is sent. `units` are it and the bodies that it calls, each with its source."""

    units: list[tuple[str, str, dict[str, int]]] = field(default_factory=list)
    imports: list[tuple[str, list[str]]] = field(default_factory=list)  # those it always makes


class Body:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._course = running_course()
        self._function = function
        self._file = function.__code__.co_filename
        self._module, self._assigned = _parsed(Path(self._file).read_bytes())
        self.name = function.__name__
        self._node = self._definition()

    @cached_property
    def shipment(self) -> Shipment:
        """Made once its module has loaded, as it may call bodies that are defined further down."""
        shipment, bodies = Shipment(), [self]
        for body in bodies:  # grows as calls are followed
            statements, calls = body._needs()
            bodies += [other for other in dict.fromkeys(calls.values()) if other not in bodies]
            source = ast.unparse(ast.Module([*statements, body._node], []))
            shipment.units.append(
                (body.name, source, {n: bodies.index(b) for n, b in calls.items()})
            )
            always = [*statements, *(s for s in body._node.body if isinstance(s, Import))]
            shipment.imports += [found for statement in always for found in _imported(statement)]
        return shipment

    def _definition(self) -> ast.FunctionDef:
        """Less its decorators, docstring and annotations."""
        first = self._function.__code__.co_firstlineno
        for node in ast.walk(self._module):
            if not isinstance(node, ast.FunctionDef) or not node.decorator_list:
                continue
            is_marked = not BODY_DECORATORS.isdisjoint(decorator_names(node))
            if node.decorator_list[0].lineno == first and is_marked:
                node = deepcopy(node)
                node.decorator_list, node.returns = [], None
                node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
                return node
        reason = _("Write `@inside` or `@like_reference(...)`, by that name, right above a `def`.")
        raise CourseError(reason, self._course.place(self._file, first))

    def _needs(self) -> tuple[list[Import], dict[str, Body]]:
        """The module's imports that the body uses, and the other bodies that it calls."""
        self._require_sound()
        statements, calls = [], {}
        known, imports = self._function.__globals__, dict(_imports_by_name(self._module))
        enclosing = inspect.getclosurevars(self._function).nonlocals
        for name in _outside_names(self._node):
            line = next(n.lineno for n in _names_in(self._node) if n.id == name)
            if body := _body_of(enclosing.get(name, known.get(name))):
                calls[name] = body
            elif name in imports and name not in (*self._assigned, *enclosing):
                self._require_importable(imports[name], line)
                statements.append(imports[name])
            elif name in (*known, *enclosing) or not hasattr(builtins, name):
                reason = _(
                    "`{name}` stays in the check process: only the body of `{function}` reaches "
                    "the student's. Define or import `{name}` in the body, or pass it as an "
                    "argument. If it is a function, mark it `@inside`.",
                    name=name,
                    function=self.name,
                )
                self._refuse(line, reason)
        return statements, calls

    def _require_sound(self) -> None:
        for node in ast.walk(self._node):
            if isinstance(node, Import):
                self._require_importable(node, node.lineno)
            elif isinstance(node, ast.Assert):
                reason = _(
                    "A body runs beside the student's code, which could skip this `assert`. "
                    "Return the values, and judge them in the check."
                )
                self._refuse(node.lineno, reason)

    def _require_importable(self, statement: Import, line: int) -> None:
        for module, members in _imported(statement):
            names = [module, *(f"{module}.{member}" for member in members)]
            is_ours = module.partition(".")[0] in ("grader", "pytest", "")
            if is_ours or any(map(self._course.has_module, names)):
                reason = _(
                    "`{module}` stays in the check process, so a body cannot use it. Return the "
                    "values and judge them in the check, mark a helper `@inside`, or put a module "
                    "that students may have in given/.",
                    module=module,
                )
                self._refuse(line, reason)

    def _refuse(self, line: int, reason: Text) -> NoReturn:
        raise CourseError(reason, self._course.place(self._file, line))


def bodies_in(course: CourseCode) -> list[Body]:
    """Those that the course's modules hold. Any other is examined when it is first called."""
    values = [value for module in course.modules.values() for value in vars(module).values()]
    found = (_body_of(value, mark) for value in values for mark in ("body", "reference_body"))
    return list(filter(None, found))


def _body_of(value: object, attribute: str = "body") -> Body | None:
    body = vars(value).get(attribute) if inspect.isfunction(value) else None
    return body if isinstance(body, Body) else None


@lru_cache(maxsize=32)
def _parsed(source: bytes) -> tuple[ast.Module, set[str]]:
    """A module, and the names that it binds other than by importing them."""
    tree = ast.parse(source)
    symbols = symtable.symtable(ast.unparse(tree), "", "exec").get_symbols()
    return tree, {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def _names_in(node: ast.AST) -> Iterator[ast.Name]:
    return (part for part in ast.walk(node) if isinstance(part, ast.Name))


def _outside_names(node: ast.FunctionDef) -> list[str]:
    names, tables = set(), [symtable.symtable(ast.unparse(node), "", "exec")]
    for table in tables:  # grows as scopes are entered
        tables += table.get_children()
        names |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    used = {part.id for part in _names_in(node)}
    return sorted(names & used - {node.name, "__name__"})


def _imports_by_name(parent: ast.AST) -> Iterator[tuple[str, Import]]:
    """A module's imports, with those under `if TYPE_CHECKING:`, as one statement for each name."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Import):
            for alias in node.names:
                alone = deepcopy(node)
                alone.names = [alias]
                yield (alias.asname or alias.name).partition(".")[0], alone
        elif isinstance(node, ast.If):
            yield from _imports_by_name(node)


def _imported(statement: Import) -> list[tuple[str, list[str]]]:
    names = [alias.name for alias in statement.names]
    if isinstance(statement, ast.Import):
        return [(name, []) for name in names]
    return [("." * statement.level + (statement.module or ""), names)]
