"""Knows which checks reached a forbidden call, even those that caught its error."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from grader.sandbox.faults import ForbiddenError


class ForbiddenCalls:
    """A pytest plugin. A shared fixture's call counts for every check that uses the fixture."""

    def __init__(self) -> None:
        self.receive([])

    def receive(self, calls: list[ForbiddenError]) -> None:
        """The session adds to `calls`."""
        self._calls, self._before = calls, len(calls)
        self._of_fixtures: dict[str, ForbiddenError] = {}

    def reached_by(self, item: pytest.Item) -> ForbiddenError | None:
        assert isinstance(item, pytest.Function)
        used = item._request.fixturenames  # with those that it asked for late
        shared = [error for name, error in self._of_fixtures.items() if name in used]
        return next(iter(shared + self._calls[self._before :]), None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self._before = len(self._calls)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any]
    ) -> Generator[None, object, object]:
        before = len(self._calls)
        self._of_fixtures.pop(fixturedef.argname, None)
        try:
            return (yield)
        finally:
            if len(self._calls) > before:
                self._of_fixtures[fixturedef.argname] = self._calls[before]
