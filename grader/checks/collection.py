"""Has pytest find an assignment's checks, and refuses any that could not give a true verdict."""

from __future__ import annotations

import ast
import inspect
import os
import traceback
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import pytest

from grader.checks import fixtures
from grader.checks.course_code import CourseCode
from grader.checks.lint import slips
from grader.checks.plugin import Plugin
from grader.course import Assignment
from grader.course.layout import source_files
from grader.errors import CourseError
from grader.text import Text, _

# Only collection, fixtures and running are wanted: we do our own reporting, and nothing may skip.
_UNUSED_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml logging pastebin setuponly "
    "setupplan skipping subtests terminal terminalprogress threadexception unittest "
    "unraisableexception warnings"
)


def collect(assignment: Assignment, code: CourseCode, plugin: Plugin) -> dict[str, pytest.Function]:
    """The checks by name: `test_hidden.test_sum`, or `test_hidden.TestSum.test_empty[0]`."""
    collector = _Collector()
    if files := assignment.check_files:
        arguments = [
            *("-c", os.devnull, f"--rootdir={assignment.course.root}"),
            f"--confcutdir={assignment.folder}",
            *("--noconftest", "--disable-plugin-autoload"),
            *("--import-mode=importlib", "--assert=plain"),
            *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
            *map(str, files),
        ]
        with code.running(), _without_pytest_settings():
            status = pytest.main(arguments, plugins=[collector, plugin, fixtures])
        if collector.errors or status not in (0, pytest.ExitCode.NO_TESTS_COLLECTED):
            _require_sound_text(assignment, code, None)  # which may know the line
            _refuse_loading(assignment, code, collector.errors, status)
    _require_sound_text(assignment, code, collector.functions)
    named: dict[str, pytest.Function] = {}
    for function in collector.functions:
        name = f"{function.path.stem}.{function.getmodpath()}"
        reason = _why_unfit(assignment, function)
        if name in named:
            reason = _("`{id}` is used twice.", id=name)
        if reason:
            raise CourseError(reason, code.place(*definition_of(function)))
        named[name] = function
    return named


def goal_of(docstring: str | None) -> str:
    """The first paragraph is for the student; any others are for whoever reads the check."""
    return " ".join((docstring or "").partition("\n\n")[0].split())


def definition_of(function: pytest.Function) -> tuple[Path, int | None]:
    body = getattr(inspect.unwrap(function.obj), "__code__", None)
    return (Path(body.co_filename), body.co_firstlineno) if body else (function.path, None)


def _why_unfit(assignment: Assignment, function: pytest.Function) -> Text | None:
    marker = function.get_closest_marker("check")
    if marker is None:
        return _('It needs `@check("item-id")` above it.')
    if sum(mark.name == "check" for mark in function.own_markers) > 1:
        return _("A check belongs to one item, so it takes one `@check`.")
    if marker.args[0] not in (item.id for item in assignment.rubric.items):
        return _("There is no item `{id}`.", id=marker.args[0])
    if not goal_of(inspect.getdoc(function.obj)):
        return _("It needs a docstring that states its goal.")
    # pytest marks a check that has an empty list of parameters as skipped.
    if any(mark.name in ("skip", "skipif", "xfail") for mark in function.iter_markers()):
        return _(
            "A check holds points, so it cannot be skipped, expected to fail or have no cases."
        )
    return None


def _require_sound_text(
    assignment: Assignment, code: CourseCode, functions: list[pytest.Function] | None
) -> None:
    collected = set(map(definition_of, functions or []))
    for path in source_files(assignment.folder):
        if path.suffix != ".py" or assignment.is_handed_out(path):
            continue
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError) as error:
            place = code.place(path, getattr(error, "lineno", None))
            raise CourseError(Text.verbatim(f"SyntaxError: {error.args[0]}"), place) from None
        lines = {line for file, line in collected if file == path and line}
        for line, reason in slips(
            tree,
            assignment.rubric,
            path.name.startswith("test_"),
            None if functions is None else lines,
        ):
            raise CourseError(reason, code.place(path, line))


def _refuse_loading(
    assignment: Assignment, code: CourseCode, errors: list[tuple[Path, BaseException]], status: int
) -> NoReturn:
    reason, place = repr(status), None
    for path, error in errors[:1]:
        reason = "".join(traceback.format_exception_only(error)).strip()
        reason = str(error) if isinstance(error, CourseError) else reason
        if isinstance(error, ModuleNotFoundError) and assignment.body_decorators:
            reason += (
                f"\n{_('Import the code that students hand in within the body that uses it.')}"
            )
        place = code.place_of(error) or code.place(path, None)
    message = _("The checks of {id} cannot be loaded:\n{reason}", id=assignment.id, reason=reason)
    raise CourseError(message, place)


class _Collector:
    def __init__(self) -> None:
        self.functions: list[pytest.Function] = []
        self.errors: list[tuple[Path, BaseException]] = []
        self._path = Path()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._path = collector.path

    def pytest_exception_interact(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo:
            self.errors.append((self._path, call.excinfo.value.__cause__ or call.excinfo.value))

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, None]:
        try:
            yield
        except (SystemExit, pytest.exit.Exception) as error:
            self.errors.append((self._path, error))

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.functions = [item for item in session.items if isinstance(item, pytest.Function)]
        return True


@contextmanager
def _without_pytest_settings() -> Iterator[None]:
    settings = {name: os.environ.pop(name, None) for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")}
    try:
        yield
    finally:
        os.environ.update({name: value for name, value in settings.items() if value})
