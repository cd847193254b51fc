"""Finds the points where a program's graded names are complete, and what they need up to there."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field

from grader.sandbox.inside.dependencies import BUILT_IN, EVERYTHING, SETTINGS, DataFlow, NameUse
from grader.sandbox.inside.effects import Effects, Trait, effects_of
from grader.sandbox.inside.statements import Statement

MAX_VERSIONS = 6
MAX_DELAYS = 8  # how often a statement is put off to wait for its names

_UNCONDITIONAL = (ast.Assign, ast.AnnAssign, ast.Expr, ast.For, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Point:
    """A place in the order of running, and what some graded code reads if it is called there."""

    position: int
    wanted: frozenset[str]


@dataclass
class Slice:
    statements: list[int]
    later_changes: dict[str, int] = field(default_factory=dict)  # the first to change each name
    whole_may_differ: bool = False
    may_be_unfinished: bool = False  # the next change builds on what is there


class _Versions:
    """The points at which some graded names, and all that they read, were defined."""

    def __init__(self, names: set[str], flow: DataFlow, ever_bound: set[str]) -> None:
        self._names, self._flow, self._ever_bound = names, flow, ever_bound
        self.wanted = frozenset(names)
        self.complete: list[Point] = []
        self.grown: Point | None = None  # such as a model that is trained below its function
        self._is_due = True  # one of the names was defined since the last complete point
        self._is_growing = False  # nothing that they read was replaced since that point

    def follow(self, position: int, use: NameUse) -> None:
        if self.wanted.isdisjoint(use.changes):
            return
        self._is_growing &= self.wanted.isdisjoint(use.rebinds)
        self._is_due |= not self._names.isdisjoint(use.replaces)
        self.wanted = frozenset(self._flow.needed_by(self._names))
        if self._is_due and self.wanted & self._ever_bound <= self._flow.bound:
            self.complete.append(Point(position, self.wanted))
            self.grown, self._is_due, self._is_growing = None, False, True
        elif self._is_growing:
            self.grown = Point(position, self.wanted)

    def points(self, end: int) -> list[Point]:
        """The latest, as it is and as it grew; then the first, and the one before the latest."""
        complete = self.complete or [Point(end, self.wanted)]
        return [complete[-1], self.grown or complete[-1], complete[0], complete[-2:][0]]


class Slicer:
    def __init__(
        self, statements: Mapping[int, Statement], graded: set[str], is_own: Callable[[str], bool]
    ) -> None:
        self.too_early: dict[int, str] = {}  # statements that were put off, and a name they lacked
        self._flow = DataFlow(is_own)
        self._ever_bound = {
            name
            for statement in statements.values()
            if not statement.is_broken
            for name in statement.names
        } - (BUILT_IN - graded)
        self._read_by_name = set(graded)
        self._order: list[int] = []
        self._uses: list[NameUse] = []
        self._together = _Versions(graded, self._flow, self._ever_bound)
        self._apart = [_Versions({name}, self._flow, self._ever_bound) for name in sorted(graded)]
        self._follow(statements)

    def whole(self) -> Slice:
        return self._slice({Point(len(self._order) - 1, self._together.wanted)})

    def slices(self) -> list[Slice]:
        """The likeliest first. Each name is taken at its own point, and then all at one."""
        end = len(self._order) - 1
        apart = [versions.points(end) for versions in self._apart]
        choices = [
            frozenset(points)
            for kind, together in enumerate(self._together.points(end))
            for points in ([own[kind] for own in apart], [together])
        ]
        found: dict[tuple[int, ...], Slice] = {}
        for points in dict.fromkeys(choices):
            made = self._slice(points)
            found.setdefault(tuple(made.statements), made)
        return list(found.values())[:MAX_VERSIONS]

    def _slice(self, points: Set[Point]) -> Slice:
        wanted_at: defaultdict[int, set[str]] = defaultdict(set)
        for point in points:
            wanted_at[point.position] |= {SETTINGS, *point.wanted}
        live: set[str] = set()
        chosen = set()
        for position in range(max(wanted_at, default=-1), -1, -1):
            use = self._uses[position]
            live.update(wanted_at.get(position, ()))
            if EVERYTHING in live or not live.isdisjoint(use.changes):
                chosen.add(position)
                live.difference_update(use.replaces)
                live.update(use.reads)
        found = Slice([self._order[position] for position in sorted(chosen)])
        watched: set[str] = set()
        for position, use in enumerate(self._uses):
            matters = EVERYTHING in watched or not watched.isdisjoint(use.changes)
            if matters and position not in chosen:
                if not found.whole_may_differ:
                    found.may_be_unfinished = watched.isdisjoint(use.rebinds)
                found.whole_may_differ = True
                # A name that only holds a part of what is read changes nothing when it is reused.
                changed = {*self._read_by_name.intersection(use.rebinds), *use.writes}
                for name in sorted(watched & changed):
                    found.later_changes.setdefault(name, self._order[position])
            elif position in chosen:  # what is set again here is graded with this value
                for name in use.replaces:
                    found.later_changes.pop(name, None)
            watched.update(wanted_at.get(position, ()))
        found.whole_may_differ |= not self.too_early.keys().isdisjoint(found.statements)
        return found

    def _follow(self, statements: Mapping[int, Statement]) -> None:
        """A statement that could only fail for want of a name waits until that is defined."""
        waiting: Iterable[int] = statements
        may_wait = True  # until something may have defined names unseen
        for delays in range(MAX_DELAYS + 1):
            put_off = []
            for index in waiting:
                if isinstance(node := statements[index].node, SyntaxError):
                    continue
                effects = effects_of(node)
                lacking = self._lacking(node, effects) if may_wait and delays < MAX_DELAYS else None
                if lacking:
                    self.too_early.setdefault(index, lacking)
                    put_off.append(index)
                    continue
                self._read_by_name.update(effects.later.reads if effects.later else ())
                if "*" in effects.binds or effects.traits & Trait.OPAQUE:
                    may_wait = False
                self._take(index, self._flow.step(node, effects))
            waiting = put_off

    def _lacking(self, node: ast.stmt, effects: Effects) -> str | None:
        if not isinstance(node, _UNCONDITIONAL):
            return None
        names = (effects.reads & self._ever_bound) - effects.binds
        return min(names - self._flow.bound, default=None)

    def _take(self, index: int, use: NameUse) -> None:
        self._order.append(index)
        self._uses.append(use)
        for versions in (self._together, *self._apart):
            versions.follow(len(self._order) - 1, use)
