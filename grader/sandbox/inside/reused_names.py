"""A last cell such as `X, Y = np.meshgrid(...)` must not break the functions above it."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

MAX_RETRIES = 3


class ReusedNames:
    """Remembers what top-level statements have overwritten."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._overwritten: list[dict[str, Any]] = []  # by each statement, the latest last

    @contextmanager
    def watching(self, names: Iterable[str]) -> Iterator[None]:
        before = {name: self._namespace[name] for name in names if name in self._namespace}
        try:
            yield
        finally:
            if lost := {n: old for n, old in before.items() if self._namespace.get(n) is not old}:
                self._overwritten.append(lost)

    def value_of(self, name: str) -> object:
        """After `def run` and then `for run in runs`, the function is what was asked for."""
        values = [self._namespace[name], *(lost[name] for lost in self._latest_first({name}))]
        functions = (v for v in values[1:] if getattr(v, "__qualname__", None) == name)
        return values[0] if callable(values[0]) else next(functions, values[0])

    def call(self, function: Callable[[], object]) -> object:
        """If the call fails on names that were overwritten, try it with their earlier values."""
        try:
            return function()
        except Exception as error:
            frames = (frame for frame, _line in traceback.walk_tb(error.__traceback__))
            own = (frame for frame in frames if frame.f_globals is self._namespace)
            used = {name for frame in own for name in frame.f_code.co_names}
            present = {name: self._namespace[name] for name in used if name in self._namespace}
            try:
                for lost in self._latest_first(used)[:MAX_RETRIES]:
                    self._namespace.update({name: lost[name] for name in used & lost.keys()})
                    with suppress(Exception):
                        return function()
            finally:
                self._namespace.update(present)
            raise

    def _latest_first(self, names: set[str]) -> list[dict[str, Any]]:
        return [lost for lost in reversed(self._overwritten) if names & lost.keys()]
