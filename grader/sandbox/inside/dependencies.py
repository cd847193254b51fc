"""Follows a program from top to bottom, to tell what each statement may read and may change.

It errs towards "may". The random generators, the files and the libraries' settings count as names.
"""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from grader.sandbox.inside.effects import Effects, Passing, Trait

RANDOM, FILES, SETTINGS, HELPERS, EVERYTHING = "<random>", "<files>", "<settings>", "<own>", "<all>"
MAX_WORK = 3_000_000  # names visited; a program more tangled than this is run whole

BUILT_IN = {*vars(builtins), "__file__", "display", "get_ipython"}
# Their settings change only what is shown.
_DISPLAY = {"matplotlib", "seaborn", "pylab", "plotly", "IPython", "tqdm", "pandas", "logging"}
_SIMPLE = (ast.Assign, ast.FunctionDef, ast.ClassDef)


class TooTangledError(Exception):
    pass


@dataclass(slots=True)
class NameUse:
    reads: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()  # whatever these were before does not matter afterwards
    # The changes that its author would see in the text:
    rebinds: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


class DataFlow:
    """`is_own` says whether a package is one of the student's modules."""

    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self.bound: set[str] = set()
        self._is_own = is_own
        self._bodies: dict[str, Effects] = {}
        self._imported: dict[str, str] = {}
        self._classes: set[str] = set()
        self._stateful = {HELPERS}
        self._flat: set[str] = set()  # lists of constants, whose elements cannot change
        self._parts: defaultdict[str, set[str]] = defaultdict(set)
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        self._is_seeded = False
        self._has_unseen_names = False  # from `import *` of a student's module
        self._work = 0

    def needed_by(self, names: Iterable[str]) -> set[str]:
        """All that a call to any of `names` could read, if it were made now."""
        used = self._using(names)
        return used.reads | self._surroundings(used.traits)

    def step(self, node: ast.stmt, own: Effects) -> NameUse:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._import(node)
        is_plain_def = isinstance(node, ast.FunctionDef | ast.ClassDef)
        done = Effects()
        if own.traits & Trait.CALLS:
            later = None if is_plain_def else own.later
            done = self._using([*own.reads, *(later.reads if later else ())])
            if later:
                done.include(later)
        done.include(own)
        done.writes = {name for name in done.writes if not self._is_display(name)}
        if done.traits & Trait.WRITES_ARGUMENTS:
            done.writes |= self._data(
                p.argument for p in own.passes | done.passes if self._may_write(p)
            )
        state = done.reads & self._stateful
        self._link(own)
        changes = done.binds | self._written(done, state if own.traits & Trait.CALLS else set())
        reads = done.reads | self._surroundings(done.traits)
        replaces = own.binds - own.reads if isinstance(node, _SIMPLE) else set()
        self._follow_surroundings(done.traits, reads, changes)
        for name in replaces:
            self._forget(name)
        self._link(own)
        self._bind(node, own, done, state)
        updated = own.binds & own.reads if isinstance(node, ast.Assign | ast.AugAssign) else set()
        written = own.writes & done.writes
        if isinstance(node, ast.Expr):  # such as a notebook's last line, which only shows a result
            written -= self._imported.keys()
        seen = own.binds - updated, written | updated
        return NameUse(*map(tuple, (reads, changes, replaces, *seen)))

    def _import(self, node: ast.Import | ast.ImportFrom) -> NameUse:
        changes = set()
        for name, source in imported_names(node):
            package = source.partition(".")[0]
            is_own = self._is_own(package)
            if name == "*" or package in ("__future__", "__main__", "builtins"):
                changes.add(SETTINGS)
            if self._imported.get(name) == source:
                continue
            changes.add(name)
            self._forget(name)
            self._imported[name] = source
            if is_own:  # we do not look inside, so any use of one may change all of them
                changes.update((HELPERS, SETTINGS))
                self._stateful.add(name)
                self._hold(name, HELPERS)
                self._has_unseen_names |= name == "*"
        self.bound |= changes
        return NameUse(changes=tuple(changes))

    def _written(self, done: Effects, used_state: set[str]) -> set[str]:
        if not (done.writes or used_state):
            return set()
        written = done.writes | used_state
        for name in done.writes_within:
            written |= self._data(self._parts.get(name, ()))
        written = self._closure(written, lambda name: self._holders.get(name, ()))
        if any(name in self._imported for name in done.writes):
            written.add(SETTINGS)
        return written

    def _may_write(self, passing: Passing) -> bool:
        is_known = passing.to_method or passing.callee in self._bodies
        return is_known and bool(self._using([passing.callee]).traits & Trait.WRITES_ARGUMENTS)

    def _is_display(self, name: str) -> bool:
        return self._imported.get(name, "").partition(".")[0] in _DISPLAY

    def _data(self, names: Iterable[str]) -> set[str]:
        return {name for name in names if name not in self._imported and name not in self._bodies}

    def _surroundings(self, traits: int) -> set[str]:
        found = set()
        if traits & Trait.READS_FILES:
            found |= {FILES, *self._classes}  # a saved model names its class
        if traits & Trait.OPAQUE:
            found.add(EVERYTHING)
        return found

    def _follow_surroundings(self, traits: int, reads: set[str], changes: set[str]) -> None:
        if traits & Trait.WRITES_FILES:
            changes.add(FILES)
        if traits & (Trait.CONFIGURES | Trait.OPAQUE):
            changes.add(SETTINGS)
        if traits & Trait.SEEDS:
            self._is_seeded = True
            changes.add(RANDOM)
        elif self._is_seeded and (traits & (Trait.DRAWS | Trait.MAKES_STATE) or HELPERS in reads):
            reads.add(RANDOM)
            changes.add(RANDOM)

    def _bind(self, node: ast.stmt, own: Effects, done: Effects, state: set[str]) -> None:
        self.bound |= done.binds
        self._flat -= done.binds | done.writes
        if isinstance(node, ast.Assign) and _is_flat(node.value):
            self._flat |= own.binds
        is_code = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        libraries = {} if is_code else dict(_nested_imports(node, own))
        self._imported |= libraries
        if isinstance(node, ast.ClassDef):
            self._classes.add(node.name)
        code = {name for name in done.reads if name in self._bodies}
        for name in done.binds | own.writes:
            if name in self._imported and name not in done.binds:
                continue
            if own.later:
                self._bodies.setdefault(name, Effects()).include(own.later)
                self._bodies[name].passes |= own.later.passes
            if state or (done.traits & Trait.MAKES_STATE and not is_code):
                self._stateful.add(name)
            for part in state:
                self._hold(name, part)
            if code:
                self._parts[name] |= code
            self._work += len(code) + len(state)

    def _link(self, own: Effects) -> None:
        for name, other in own.views:
            if other in self._flat and (name, other) in own.elements:
                continue
            if other not in self._imported:
                self._hold(other, name)
            self._hold(name, other)
        for name, part in own.holds:
            self._hold(name, part)

    def _hold(self, name: str, part: str) -> None:
        if name != part:
            self._parts[name].add(part)
            self._holders[part].add(name)

    def _forget(self, name: str) -> None:
        self._bodies.pop(name, None)
        self._imported.pop(name, None)
        self._stateful.discard(name)
        for part in self._parts.pop(name, ()):
            self._holders[part].discard(name)
        for holder in self._holders.pop(name, ()):
            self._parts[holder].discard(name)

    def _follow_code(self, name: str) -> Iterator[str]:
        if body := self._bodies.get(name):
            yield from body.reads
        elif self._has_unseen_names and name not in self.bound and name not in BUILT_IN:
            yield HELPERS
        for part in self._parts.get(name, ()):
            if part in self._bodies or part in self._stateful:
                yield part

    def _using(self, names: Iterable[str]) -> Effects:
        used = Effects(reads=self._closure(names, self._follow_code))
        for body in [self._bodies[name] for name in used.reads if name in self._bodies]:
            used.include(body)
            used.passes |= body.passes
        return used

    def _closure(self, names: Iterable[str], follow: Callable[[str], Iterable[str]]) -> set[str]:
        found = set(names)
        pending = list(found)
        while pending:
            for name in follow(pending.pop()):
                self._work += 1
                if name not in found:
                    found.add(name)
                    pending.append(name)
        if self._work > MAX_WORK:
            raise TooTangledError
        return found


def imported_names(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that it binds, and the dotted name of what that is."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, f"{node.module or ''}.{alias.name}"
        else:
            yield alias.asname or alias.name.partition(".")[0], alias.name


def _is_flat(value: ast.expr) -> bool:
    match value:
        case ast.List(parts) | ast.Tuple(parts):
            return all(isinstance(part, ast.Constant) for part in parts)
        case ast.Call(ast.Name("list"), [inner]):
            return _is_flat(inner)
    return isinstance(value, ast.Call) and getattr(value.func, "id", "") == "range"


def _nested_imports(node: ast.stmt, own: Effects) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Try | ast.If | ast.With):
        for inner in ast.walk(node):
            if isinstance(inner, ast.Import | ast.ImportFrom):
                yield from (pair for pair in imported_names(inner) if pair[0] in own.binds)
