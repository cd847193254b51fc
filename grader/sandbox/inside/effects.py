"""What one statement reads, binds and changes, as far as its own text shows."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import NamedTuple


class Trait(IntEnum):
    """Bits of `Effects.traits`."""

    CALLS = 1
    MAKES_STATE = 2  # such as a model or an optimiser, which any later use may change
    DRAWS = 4
    SEEDS = 8
    READS_FILES = 16
    WRITES_FILES = 32
    WRITES_ARGUMENTS = 64
    CONFIGURES = 128  # changes how everything after it behaves
    OPAQUE = 256  # reaches names in a way that the text does not show


_SEEDS = re.compile(r"(manual_)?seed(_all)?|set_(rng_)?state|setstate")
_DRAWS = re.compile(r".*(rand|normal|uniform|shuffle|choice|sample|permut|bernoulli|nomial).*")
_MAKES_STATE = re.compile(
    r"(?!.*(Loss|Tensor|Error|Path)$)[A-Z].*|iter|map|zip|open|load|default_rng|requires_grad_"
    r"|count|cycle|partial|deque"
)
_READS_FILES = re.compile(r"open|load.*|read.*|.*from(txt|file)|exists|is_?file|listdir|r?glob")
_WRITES_FILES = re.compile(
    r"open|save(?!fig).*|write.*|dump|to_(csv|json|pickle)|tofile|mkdir|makedirs|touch|extractall"
)
_CONFIGURES = re.compile(r"set_default_\w+|chdir|seterr|patch|reload|__enter__")
_WRITES_FIRST_ARGUMENT = re.compile(r"\w*[^_]_|shuffle|copyto|put|fill_diagonal|heap\w+|setattr")
_WRITES_RECEIVER = re.compile(r"\w*[^_]_|pop\w*|setdefault|append|extend|update|add|__set\w+")
_GIVES_VIEW = re.compile(
    r"view\w*|reshape|ravel|flatten|(un)?squeeze|t|transpose|permute|detach|numpy|from_numpy|to|cpu"
    r"|float|double|contiguous|as_?(tensor|array)|get|setdefault|values|items|zip|enumerate"
)
# These draw, wait, or change only a model, which any use is taken to do.
_HARMLESS = re.compile(
    r"sleep|exit|p?print|display|flush|collect|empty_cache|synchronize|assert_\w+|savefig"
    r"|plot|scatter|contourf?|imshow|legend|grid|axis|semilogy|ax[hv]line|set_(title|[xy]\w+)"
    r"|train|eval|to|backward|step|zero_grad"
)
_OPAQUE = {"exec", "eval", "globals", "locals", "vars", "__import__", "__builtins__"}
_MAGICS = ("run_cell_magic", "run_line_magic")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Passing(NamedTuple):
    argument: str
    callee: str  # the function, or the object whose method it is
    to_method: bool


@dataclass(slots=True)
class Effects:
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)  # changed in place
    writes_within: set[str] = field(default_factory=set)  # something that they hold is changed
    passes: set[Passing] = field(default_factory=set)
    views: set[tuple[str, str]] = field(default_factory=set)  # two names, perhaps for one thing
    elements: set[tuple[str, str]] = field(default_factory=set)  # views that are loop variables
    holds: set[tuple[str, str]] = field(default_factory=set)  # a container and a part of it
    traits: int = 0
    later: Effects | None = None  # of the functions that it defines, once they are called

    def include(self, other: Effects) -> None:
        self.reads |= other.reads
        self.binds |= other.binds
        self.writes |= other.writes
        self.writes_within |= other.writes_within
        self.traits |= other.traits


def effects_of(statement: ast.stmt) -> Effects:
    scope = _Scope()
    try:
        scope.visit([statement])
    except RecursionError:
        scope.found.traits |= Trait.OPAQUE
    return scope.found


class _Scope:
    def __init__(self) -> None:
        self.found = Effects()
        self._globals: set[str] = set()

    def visit(self, nodes: Iterable[ast.AST]) -> None:
        found, pending = self.found, list(nodes)
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Name):
                if not isinstance(node.ctx, ast.Store):
                    found.reads.add(node.id)
                if not isinstance(node.ctx, ast.Load):
                    found.binds.add(node.id)
                if node.id in _OPAQUE:
                    found.traits |= Trait.OPAQUE
            elif isinstance(node, ast.Constant):
                continue
            elif isinstance(node, _SCOPES):
                self._function(node)
            elif isinstance(node, (ast.ClassDef, *_COMPREHENSIONS)):
                self._inner_scope(node)
            else:
                self._note(node)
                pending += ast.iter_child_nodes(node)

    def _note(self, node: ast.AST) -> None:
        found = self.found
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, isinstance(target, ast.Tuple | ast.List))
            case ast.Call():
                self._call(node)
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                self._write(node.value)
                if isinstance(node, ast.Attribute) and node.attr == "requires_grad":
                    found.traits |= Trait.MAKES_STATE
            case ast.Attribute(attr="modules", value=ast.Name("sys")):
                found.traits |= Trait.OPAQUE
            case ast.Expr(ast.Call(ast.Attribute(receiver, name))) if _is_command(name):
                self._write(receiver)  # a call whose result is dropped is made for its effect
            case ast.AugAssign(target):
                found.reads.update(_roots(target))
                self._write(target if isinstance(target, ast.Name) else target.value)
            case ast.AnnAssign(target, value=ast.expr() as value) | ast.NamedExpr(target, value):
                self._assign(target, value, unpacks=False)
            case ast.For(target, value) | ast.comprehension(target, value):
                self._assign(target, value, unpacks=True)
                names = (*_roots(target), *_parts(target))
                found.elements.update((name, root) for name in names for root in _roots(value))
            case ast.alias(name, alias):
                found.binds.add(alias or name.partition(".")[0])
                if name in ("__main__", "solution", "builtins"):
                    found.traits |= Trait.OPAQUE
                elif name == "*":
                    found.traits |= Trait.CONFIGURES
            case ast.Global(names):
                self._globals.update(names)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                found.binds.add(name)
            case ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name)):
                found.binds.add(name)
            case ast.Yield() | ast.YieldFrom() | ast.Nonlocal():
                found.traits |= Trait.MAKES_STATE

    def _assign(self, target: ast.expr, value: ast.expr, unpacks: bool) -> None:
        names = [*_roots(target), *_parts(target)]
        same = unpacks or isinstance(target, ast.Name)
        roots, parts = list(_roots(value)), list(_parts(value))
        views, held = self.found.views, self.found.holds
        (views if same else held).update((name, root) for name in names for root in roots)
        is_display = unpacks and not isinstance(value, ast.Call)
        (views if is_display else held).update((name, part) for name in names for part in parts)

    def _write(self, changed: ast.expr) -> None:
        roots = list(_roots(changed))
        self.found.writes.update(roots)
        if not isinstance(changed, ast.Name):
            self.found.writes_within.update(roots)

    def _call(self, call: ast.Call) -> None:
        found, name = self.found, _called(call)
        found.traits |= Trait.CALLS | _traits(name)
        to_method = isinstance(call.func, ast.Attribute)
        for callee in _roots(call.func):
            found.passes.update(Passing(part, callee, to_method) for part in _parts(call))
        options = {option.arg: option.value for option in call.keywords}
        if "requires_grad" in options:
            found.traits |= Trait.MAKES_STATE
        if name in _MAGICS and "matplotlib" not in ast.dump(call):
            found.traits |= Trait.OPAQUE
        if "out" in options:
            self._write(options["out"])
        in_place = "inplace" in options and not name[:1].isupper()
        if call.args and (in_place or _WRITES_FIRST_ARGUMENT.fullmatch(name)):
            self._write(call.args[0])
        if isinstance(call.func, ast.Attribute) and (in_place or _WRITES_RECEIVER.fullmatch(name)):
            receivers = set(_roots(call.func.value)) - {"torch", "nn", "np", "numpy", "init", "F"}
            if receivers:
                self._write(call.func.value)
                found.holds.update((root, part) for root in receivers for part in _parts(call))

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        inner = _Scope()
        self.visit([node.args])
        if isinstance(node, ast.Lambda):
            inner.visit([node.body])
        else:
            self.found.binds.add(node.name)
            self._decorate(node.decorator_list)
            self.visit(filter(None, [node.returns]))
            inner.visit(node.body)
        parameters = {part.arg for part in ast.iter_child_nodes(node.args) if type(part) is ast.arg}
        self._defer(inner._when_called(parameters))
        if any(isinstance(default, ast.Name) for default in node.args.defaults):
            self._defer(Effects(reads={r for d in node.args.defaults for r in _roots(d)}))

    def _when_called(self, parameters: set[str]) -> Effects:
        body = self.found
        local = (body.binds | parameters) - self._globals
        written = set(body.writes)
        while more := {other for name, other in body.views if name in written} - written:
            written |= more
        outer = Effects(body.reads, body.binds, written, body.writes_within, traits=body.traits)
        if body.later:
            outer.include(body.later)
        if outer.writes & (parameters - {"self"}):
            outer.traits |= Trait.WRITES_ARGUMENTS
        outer.passes = {passing for passing in body.passes if passing.argument not in local}
        for names in (outer.reads, outer.writes, outer.writes_within):
            names -= local
        outer.binds -= local - (body.later.binds if body.later else set())
        return outer

    def _inner_scope(self, node: ast.AST) -> None:
        """A class body or a comprehension runs at once, but keeps its names to itself."""
        inner = _Scope()
        inner.visit(ast.iter_child_nodes(node))
        body = inner.found
        if isinstance(node, ast.ClassDef):
            self._decorate(node.decorator_list)
            self._defer(Effects(reads={root for base in node.bases for root in _roots(base)}))
            body.binds = {node.name} | (body.binds & inner._globals)
        else:
            assert isinstance(node, _COMPREHENSIONS)
            targets = [loop.target for loop in node.generators]
            own = {name for target in targets for name in (*_roots(target), *_parts(target))}
            body.writes |= {other for name, other in body.views if name in body.writes}
            for names in (body.reads, body.binds, body.writes, body.writes_within):
                names -= own
            self.visit([node.generators[0].iter])
        self.found.include(body)
        self.found.passes |= body.passes
        if body.later:
            self._defer(body.later)

    def _decorate(self, decorators: list[ast.expr]) -> None:
        self.visit(decorators)
        if decorators:
            self.found.traits |= Trait.CALLS

    def _defer(self, effects: Effects) -> None:
        self.found.later = self.found.later or Effects()
        self.found.later.include(effects)
        self.found.later.passes |= effects.passes


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


@cache
def _traits(name: str) -> int:
    patterns = {
        Trait.SEEDS: _SEEDS,
        Trait.DRAWS: _DRAWS,
        Trait.MAKES_STATE: _MAKES_STATE,
        Trait.READS_FILES: _READS_FILES,
        Trait.WRITES_FILES: _WRITES_FILES,
        Trait.CONFIGURES: _CONFIGURES,
    }
    return sum(trait for trait, pattern in patterns.items() if pattern.fullmatch(name))


def _is_command(name: str) -> bool:
    """Whether dropping the result of this method shows an effect that is not known otherwise."""
    known = (_SEEDS, _WRITES_FILES, _WRITES_FIRST_ARGUMENT, _HARMLESS)
    return not any(pattern.fullmatch(name) for pattern in known)


def _roots(node: ast.expr) -> Iterator[str]:
    """The names whose value, or a piece of it, this may be."""
    match node:
        case ast.Name(name):
            yield name
        case ast.Attribute(value) | ast.Subscript(value) | ast.Starred(value):
            yield from _roots(value)
        case ast.IfExp(_, first, second) | ast.BoolOp(_, [first, *_, second]):
            yield from (*_roots(first), *_roots(second))
        case ast.Call(function, arguments) if _GIVES_VIEW.fullmatch(_called(node)):
            for source in (function, *arguments):
                yield from _roots(source)


def _parts(node: ast.expr) -> Iterator[str]:
    """The names whose values this may hold."""
    inner: list[ast.expr] = []
    match node:
        case ast.Tuple(inner) | ast.List(inner) | ast.Set(inner) | ast.Dict(_, inner):
            pass
        case ast.Call(_, arguments, options):
            inner = [*arguments, *(option.value for option in options)]
    for part in inner:
        yield from _roots(part)
        if not isinstance(part, ast.Call):
            yield from _parts(part)
