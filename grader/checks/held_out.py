"""Keeps held-out inputs out of reports, whatever the code that has seen them says."""

from __future__ import annotations

import builtins
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from grader.checks.student import Handle, Link
from grader.checks.verdicts import CheckFailure
from grader.course import Numbers
from grader.course.layout import is_hidden
from grader.figures import Figure
from grader.result import Finding
from grader.sandbox.faults import ForbiddenError, StudentError
from grader.sandbox.values import Seeded, Tensor
from grader.text import _

MAX_SHOWN_NUMBERS = 20_000  # in one array of a plain call. More is a data set, and no example


class HeldOut:
    """A pytest plugin that knows whether the present check could tell of held-out inputs.

    The process that saw them is dropped before the next check.
    """

    _item: pytest.Function

    def __init__(self) -> None:
        self.receive(None)
        self.begin([])

    def receive(self, link: Link | None) -> None:
        self._link = link
        self._telling: set[str] = set()  # shared fixtures made after such inputs were seen
        self._with_handles: list[tuple[pytest.FixtureDef[Any], Any]] = []
        if link:
            link.before_call = self._before_call

    def begin(self, figures: list[Figure]) -> None:
        self._figures = figures
        self._safe_figures: int | None = None

    @property
    def were_seen(self) -> bool:
        return self._safe_figures is not None

    def drop_figures(self) -> None:
        if self.were_seen:
            del self._figures[self._safe_figures :]

    def before_body(self, arguments: list[object], variant: Numbers) -> None:
        """All is held out but draws, the variant, the check's cases and numbers written in it."""
        cases = getattr(getattr(self._item, "callspec", None), "params", {})
        written = [c for c in self._item.function.__code__.co_consts if isinstance(c, int | float)]
        known = [*written, *_plain_parts(cases), *_plain_parts(variant)]
        for value in arguments:
            is_known = _is_plain(value) and value in known
            if not (is_known or value is None or isinstance(value, bool | Seeded | Handle)):
                self._send()

    def _before_call(self, arguments: Iterable[object]) -> None:
        for value in arguments:
            array = value.array if isinstance(value, Tensor) else value
            if isinstance(array, np.ndarray) and array.size > MAX_SHOWN_NUMBERS:
                self._send()

    def _send(self) -> None:
        if self._link and is_hidden(self._item.path):
            self._link.session.has_held_out = True
            self._note_seen()

    def _note_seen(self) -> None:
        if not self.were_seen:
            self._safe_figures = len(self._figures)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        self._item = item
        if self._link and self._link.session.has_held_out:
            self._link.session.forget_held_out()
            while self._with_handles:  # they are made again, in the next process
                fixture, request = self._with_handles.pop()
                fixture.finish(request)
                self._telling.discard(fixture.argname)
        if not self._telling.isdisjoint(item.fixturenames):
            self._note_seen()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: Any
    ) -> Generator[None, object, object]:
        is_ours = fixturedef.func.__module__.startswith(("grader.", "_pytest."))
        if is_ours or fixturedef.scope == "function" or not self._link:
            return (yield)
        handles = self._link.handles_made
        try:
            return (yield)
        finally:
            if self.were_seen:
                self._telling.add(fixturedef.argname)
            if self._link.handles_made > handles:
                self._with_handles.append((fixturedef, request))


def _is_plain(value: object) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float | str | None)


def _plain_parts(value: object) -> Iterator[object]:
    if _is_plain(value):
        yield value
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _plain_parts(part)


def discreet(finding: Finding, error: BaseException) -> Finding:
    """Only the course's own words, a line of the student's, and the name of a built-in error."""
    message = finding.message
    if isinstance(error, StudentError):
        kind = next((name for name in error.kinds if _is_built_in(name)), "Exception")
        message = _("Your code raised `{kind}` on the held-out inputs.", kind=kind)
    elif isinstance(error, ForbiddenError):
        message = _("This uses something that this assignment forbids. Write that part yourself.")
    elif isinstance(error, CheckFailure) and error.about_last_call:
        message = error.discreet or _("The result is wrong on the held-out inputs.")
    return replace(finding, message=message, example=None)


def _is_built_in(name: str) -> bool:
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, BaseException)
