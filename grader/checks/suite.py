"""An assignment's checks: collected by pytest once, then run for any number of submissions."""

from __future__ import annotations

import inspect
import os
import sys
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from grader.checks import fixtures
from grader.checks.plugin import Plugin, Trial
from grader.course import Assignment
from grader.course.documents import refuse
from grader.course.layout import is_hidden
from grader.errors import CourseError
from grader.text import Text, _

# Only collection, fixtures and running are wanted: we do our own reporting, and nothing may skip.
_UNUSED_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml logging pastebin setuponly "
    "setupplan skipping subtests terminal terminalprogress threadexception unittest "
    "unraisableexception warnings"
)


@dataclass(frozen=True)
class Check:
    name: str
    item: str
    goal: Text
    public: bool
    guessable: bool
    keyed: bool  # it asks for `draw`
    runs_code: bool
    function: pytest.Function
    points: float = 0


class Suite:
    def __init__(self, assignment: Assignment) -> None:
        if not __debug__:
            raise CourseError(_("Python was started with -O, which would skip every `assert`."))
        self.version = assignment.version  # read now, before the files can be edited
        self.plugin = Plugin()
        self._assignment = assignment
        checks = [self._describe(function) for function in _collect(assignment, self.plugin)]
        self.checks = self._with_points(checks)

    def run(self, checks: Sequence[Check], keys: Sequence[bytes]) -> Iterator[Trial]:
        """Run each check with its key, in order. Fixtures are torn down after the last."""
        following = [*(check.function for check in checks[1:]), None]
        for check, key, next_function in zip(checks, keys, following, strict=False):
            self.plugin.begin(trial := Trial(key, (self._assignment.id, check.name)))
            with np.errstate(all="ignore"):  # students' numbers may well overflow
                hook = check.function.config.hook
                hook.pytest_runtest_protocol(item=check.function, nextitem=next_function)
            yield trial

    def _describe(self, function: pytest.Function) -> Check:
        marker = function.get_closest_marker("check")
        if marker is None:
            refuse(function.path, function.name, _('It needs `@check("item-id")` above it.'))
        if marker.args[0] not in (item.id for item in self._assignment.rubric.items):
            refuse(function.path, function.name, _("There is no item `{id}`.", id=marker.args[0]))
        if not (goal := goal_of(inspect.getdoc(function.obj))):
            refuse(function.path, function.name, _("It needs a docstring that states its goal."))
        parameters = function.callspec.params if hasattr(function, "callspec") else None
        return Check(
            name=f"{function.path.stem}.{function.name}",
            item=marker.args[0],
            goal=Text(goal, parameters),
            public=not is_hidden(function.path),
            guessable=marker.kwargs["guessable"],
            keyed="draw" in function.fixturenames,
            runs_code="student" in function.fixturenames,
            function=function,
        )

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


def goal_of(docstring: str | None) -> str:
    """The first paragraph is for the student; any others are for whoever reads the check."""
    return " ".join((docstring or "").partition("\n\n")[0].split())


class _Collector:
    def __init__(self) -> None:
        self.functions: list[pytest.Function] = []
        self.errors: list[str] = []

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[None]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            self.errors.append("".join(traceback.format_exception(error, limit=-1)))

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.functions = [item for item in session.items if isinstance(item, pytest.Function)]
        return True


def _collect(assignment: Assignment, plugin: Plugin) -> list[pytest.Function]:
    if not (files := assignment.check_files):
        return []
    collector = _Collector()
    arguments = [
        *("-c", os.devnull, f"--rootdir={assignment.course.root}"),
        f"--confcutdir={assignment.folder}",
        *("--noconftest", "--disable-plugin-autoload", "--import-mode=importlib", "--assert=plain"),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        *map(str, files),
    ]
    with _importing_from(assignment.course.folder):
        status = pytest.main(arguments, plugins=[collector, plugin, fixtures])
    if collector.errors or status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        reason = "\n".join(collector.errors) or repr(status)
        raise CourseError(
            _("The checks of {id} cannot be loaded:\n{reason}", id=assignment.id, reason=reason)
        )
    return collector.functions


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let checks import the course's packages, and leave none behind for another course to find."""
    settings = {name: os.environ.pop(name, None) for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")}
    own = {folder.name, *(path.stem for path in folder.iterdir())}
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # a cached check would outlive an edit in the same second
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            if name.partition(".")[0] in own:
                del sys.modules[name]
        os.environ.update({name: value for name, value in settings.items() if value})
