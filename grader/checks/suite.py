"""An assignment's checks: collected by pytest once, then run for any number of submissions."""

from __future__ import annotations

import inspect
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from grader.checks.bodies import bodies_in
from grader.checks.collection import collect, goal_of
from grader.checks.course_code import CourseCode
from grader.checks.draws import derive_seed
from grader.checks.plugin import Plugin, Trial
from grader.course import Assignment
from grader.course.documents import refuse
from grader.course.layout import is_hidden
from grader.errors import CourseError
from grader.sandbox.source import popular_in
from grader.text import Text, _


@dataclass(frozen=True)
class Check:
    name: str
    item: str
    goal: Text
    public: bool
    guessable: bool
    keyed: bool  # it asks for `draw`
    runs_code: bool
    points: float = 0


class Suite:
    def __init__(self, assignment: Assignment) -> None:
        if not __debug__:
            raise CourseError(_("Python was started with -O, which would skip every `assert`."))
        self.version = assignment.version  # read now, before the files can be edited
        self.plugin = Plugin(assignment)
        self._assignment = assignment
        self._load()
        has_bodies = bool(assignment.body_decorators)
        sources = ["import numpy"] if has_bodies else []  # which `draw` and arrays need
        sources += [unit[1] for body in bodies_in(self._code) for unit in body.shipment.units]
        self.imports = popular_in("\n".join(sources).split("\n"))  # slow ones that bodies make
        self.checks = self._with_points(
            [_describe(*named, has_bodies) for named in self._functions.items()]
        )

    def run(self, checks: Sequence[Check], keys: Sequence[bytes]) -> Iterator[Trial]:
        """Run each check with its key, in order. Fixtures are torn down after the last."""
        if checks and self._memory() != self._fresh_memory:
            self._load_again()
        functions = [self._functions[check.name] for check in checks]
        following = [*functions[1:], None]
        for check, key, function, after in zip(checks, keys, functions, following, strict=False):
            self.plugin.begin(trial := Trial(key, (self._assignment.id, check.name), check.keyed))
            # A check that forgets `draw` must still give the same work the same verdict.
            random.seed(seed := derive_seed(key, *trial.context, "shared generators"))
            np.random.seed(seed % 2**32)
            # Students' numbers may overflow.
            with self._code.running(), self.plugin.running(), np.errstate(all="ignore"):
                runtestprotocol(function, log=False, nextitem=after)
            yield trial

    def _load(self) -> None:
        self._code = self.plugin.code = CourseCode(self._assignment)
        self._functions = collect(self._assignment, self._code, self.plugin)
        self._fresh_memory = self._memory()

    def _load_again(self) -> None:
        """The checks have kept something of earlier work, which must not decide this verdict."""
        if Assignment(self._assignment.course, self._assignment.id).version != self.version:
            raise CourseError(_("The course was edited during grading. Start the command again."))
        self._load()

    def _memory(self) -> list[object]:
        return self._code.memory(map(_parameters, self._functions.values()))

    def _with_points(self, checks: list[Check]) -> list[Check]:
        assignment = self._assignment
        counts = Counter((check.item, check.public) for check in checks)
        shares = {}
        for index, item in enumerate(assignment.rubric.items):
            for public, points in ((True, item.public_points), (False, item.hidden_points)):
                count = counts[item.id, public]
                kind = _("public checks") if public else _("hidden checks")
                # Public checks may be advice alone, such as whether an answer can be read.
                if count and not points and (item.review or not public):
                    reason = _("`{id}` has {kind}, but no points for them.", id=item.id, kind=kind)
                    refuse(assignment.rubric_path, f"items[{index}].public_points", reason)
                if points and not count and (public or not assignment.course.outline.released):
                    reason = _("`{id}` has points for {kind}, but none.", id=item.id, kind=kind)
                    refuse(assignment.rubric_path, f"items[{index}]", reason)
                shares[item.id, public] = points / max(count, 1)
        return [replace(check, points=shares[check.item, check.public]) for check in checks]


def _describe(name: str, function: pytest.Function, has_bodies: bool) -> Check:
    marker = next(function.iter_markers("check"))
    return Check(
        name=name,
        item=marker.args[0],
        goal=Text(goal_of(inspect.getdoc(function.obj)), _parameters(function)),
        public=not is_hidden(function.path),
        guessable=marker.kwargs.get("guessable", False),
        keyed="draw" in function.fixturenames,
        runs_code=has_bodies or "student" in function.fixturenames or _may_ask_late(function),
    )


def _may_ask_late(function: pytest.Function) -> bool:
    """Whether the check, or a fixture of the course's, can call `request.getfixturevalue`."""
    needs = function._fixtureinfo
    definitions = (each for same_name in needs.name2fixturedefs.values() for each in same_name)
    own = (d for d in definitions if not d.func.__module__.startswith(("grader.", "_pytest.")))
    return "request" in needs.argnames or any("request" in each.argnames for each in own)


def _parameters(function: pytest.Function) -> dict[str, object] | None:
    return function.callspec.params if hasattr(function, "callspec") else None
