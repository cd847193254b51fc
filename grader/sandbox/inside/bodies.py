"""Runs the body of an `@inside` function beside the student's code."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.sandbox.inside import libraries
from grader.sandbox.inside.loader import Loader
from grader.sandbox.inside.origins import BODY_FILE, Origins

Unit = tuple[str, str, dict[str, int]]
"""A function's name and source, and the other units that it calls, by the names that it uses."""


class Bodies:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._origins = Origins(loader)
        self._unloaded: dict[str, BaseException] = {}

    def load(self, imports: list[tuple[str, list[str]]]) -> None:
        """Import ahead of the run, so that the body finds the same random state every time."""
        self._origins = Origins(self._loader)
        for name, members in imports:
            self._origins.expect(name, members)
            try:
                with self._loader.helpers.lenient():
                    __import__(name, fromlist=members)
            except (Exception, SystemExit) as failure:
                if name not in sys.modules:
                    raise
                self._unloaded[name] = failure  # what stands around the bad line may still do
            module = import_module(name)
            for member in members:
                if not hasattr(module, member):
                    missing = ImportError(f"cannot import {member}", name=f"{name}:{member}")
                    raise self._unloaded.get(name) or missing

    def run(self, units: list[Unit], arguments: list[Any], options: dict[str, Any]) -> object:
        function = _compiled(units)
        libraries.enable_gradients()
        try:
            with _keeping_defaults(), self._origins.following():
                result = function(*arguments, **options)
        except (AttributeError, NameError) as error:
            is_gap = isinstance(error, NameError) or isinstance(error.obj, ModuleType)
            if is_gap and self._unloaded:
                raise next(iter(self._unloaded.values())) from None
            raise
        self._origins.note_result(result)
        return result

    def whereabouts(self) -> object:
        return self._origins.summary()


def _compiled(units: list[Unit]) -> Any:
    modules = [ModuleType("__check__") for _unit in units]
    sys.modules["__check__"] = modules[0]
    for index, (_name, source, _calls) in enumerate(units):
        code = compile(source, BODY_FILE.format(index), "exec", dont_inherit=True)
        exec(code, vars(modules[index]))
    functions = [getattr(module, unit[0]) for module, unit in zip(modules, units, strict=True)]
    for module, (_name, _source, calls) in zip(modules, units, strict=True):
        vars(module).update({name: functions[index] for name, index in calls.items()})
    return functions[0]


@contextmanager
def _keeping_defaults() -> Iterator[None]:
    """The reference has a process to itself, so one body's setting must not reach the next."""
    torch = sys.modules.get("torch")
    dtype = torch and torch.get_default_dtype()
    try:
        yield
    finally:
        if torch:
            torch.set_default_dtype(dtype)
