"""Turns a slice of a program into the steps that the check process will ask for."""

from __future__ import annotations

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from grader.sandbox.inside.dependencies import TooTangledError, imported_names
from grader.sandbox.inside.slicing import Slicer
from grader.sandbox.inside.statements import Statement
from grader.sandbox.plan import ON_DEMAND, WHOLE, LoadStep, Plan

MAX_STEPS = 2_000  # a longer program runs several statements to a step
MAX_LATER_CHANGES = 3

_WORD = re.compile(r"\w+")


class Planner:
    def __init__(
        self, statements: Sequence[Statement], cells: Sequence[int | None], text: str, folder: Path
    ) -> None:
        self._statements = statements
        self._cells = cells
        self._text = text
        self._folder = folder

    def plan(self, graded: list[str], version: int) -> Plan:
        everything = range(len(self._statements))
        try:
            slicer = Slicer(self._worth_following(graded), set(graded), self._is_own)
        except TooTangledError:
            return self._plan(everything, set(everything))
        if version == WHOLE:
            return self._plan(everything, set(slicer.whole().statements))
        slices = slicer.slices()
        found = slices[min(version, len(slices) - 1)]
        needed = set(found.statements)
        # These fail at once, and the student should hear of them.
        failing = [index for index in everything if index not in needed and self._must_fail(index)]
        plan = self._plan([*failing, *found.statements], needed)
        plan.versions, plan.whole_may_differ = len(slices), found.whole_may_differ
        plan.may_be_unfinished = found.may_be_unfinished
        changes = groupby(found.later_changes.items(), lambda change: self._place(change[1]))
        plan.later_changes = [
            LoadStep([], *self._where(names[0][1]), [name for name, _index in names], "experiment")
            for names in [list(group) for _place, group in changes][:MAX_LATER_CHANGES]
        ]
        if moved := sorted(needed & slicer.too_early.keys()):
            plan.too_early = LoadStep(
                [], *self._where(moved[0]), [slicer.too_early[moved[0]]], "needed"
            )
        return plan

    def _worth_following(self, graded: list[str]) -> dict[int, Statement]:
        """In a long program, it pays to drop first the names that are never mentioned again."""
        statements = dict(enumerate(self._statements))
        if len(statements) <= MAX_STEPS:
            return statements
        mentions = Counter([*graded, *_WORD.findall(self._text)])
        mentions.subtract(name for s in self._statements if s.is_inert for name in s.names)
        return {
            index: statement
            for index, statement in statements.items()
            if not statement.is_inert or any(mentions[name] for name in statement.names)
        }

    def _plan(self, chosen: Sequence[int], needed: set[int]) -> Plan:
        size = len(chosen) // MAX_STEPS + 1
        groups = (list(chosen[start : start + size]) for start in range(0, len(chosen), size))
        packages = {package for index in chosen for package in self._packages(index)}
        has_helpers = any(map(self._is_own, packages))
        return Plan(
            steps=[self._step(group, needed) for group in groups],
            is_whole=list(chosen) == list(range(len(self._statements))),
            to_preload=[
                module
                for module, users in ON_DEMAND.items()
                if module not in sys.modules
                and (has_helpers or users & packages)
                and _is_installed(module.partition(".")[0])
            ],
        )

    def _step(self, group: list[int], needed: set[int]) -> LoadStep:
        statements = [self._statements[index] for index in group]
        names = [name for statement in statements for name in statement.names]
        step = LoadStep(group, *self._where(group[0]), names, "experiment")
        if all(statement.is_definition for statement in statements):
            step.kind = "definition"
        elif not needed.isdisjoint(group):
            step.kind = "needed"
        return step

    def _where(self, index: int) -> tuple[int | None, int]:
        return self._cells[index], self._statements[index].line

    def _place(self, index: int) -> int:
        return self._cells[index] or self._statements[index].line

    def _packages(self, index: int) -> Iterator[str]:
        statement = self._statements[index]
        if not isinstance(statement.origin, SyntaxError) and "import" in statement.origin[0]:
            for node in ast.walk(statement.node):  # type: ignore[arg-type]
                if isinstance(node, ast.Import | ast.ImportFrom):
                    yield from (source.partition(".")[0] for _name, source in imported_names(node))

    def _must_fail(self, index: int) -> bool:
        statement = self._statements[index]
        if isinstance(statement.origin, SyntaxError):
            return True
        if not statement.is_definition or "import" not in statement.origin[0]:
            return False
        is_import = isinstance(statement.node, ast.Import | ast.ImportFrom)
        return is_import and not all(map(_is_installed, self._packages(index)))

    def _is_own(self, package: str) -> bool:
        return not package or PathFinder.find_spec(package, [str(self._folder)]) is not None


def _is_installed(package: str) -> bool:
    return not package or package in sys.modules or find_spec(package) is not None
