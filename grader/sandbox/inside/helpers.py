"""Loads the student's own modules as leniently as their main file: a statement at a time."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.sandbox.inside.statements import OutOfTime, Runner, Statement, split


class Helpers:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._failures: list[tuple[Statement, BaseException]] = []

    @contextmanager
    def lenient(self) -> Iterator[None]:
        """Imports in this block go on past a failure, which is raised when the block ends."""
        self._failures = []
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            yield
        except ImportError as error:
            for statement, failure in self._failures:
                if any(f"cannot import name {name!r}" in str(error) for name in statement.names):
                    raise failure from None
            raise
        finally:
            sys.meta_path.remove(self)
        if self._failures:
            raise self._failures[0][1]

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader):
            file = spec.loader.path
            if Path(file).is_relative_to(self._scratch):
                spec.loader = _Loader(name, file, self._failures)
        return spec


class _Loader(SourceFileLoader):
    def __init__(
        self, name: str, path: str, failures: list[tuple[Statement, BaseException]]
    ) -> None:
        super().__init__(name, path)
        self._failures = failures

    def exec_module(self, module: ModuleType) -> None:
        runner = Runner(module)
        for statement in split(decode_source(self.get_data(self.path)), self.path):
            overdue = any(isinstance(failure, OutOfTime) for _statement, failure in self._failures)
            is_quick = statement.is_definition or statement.is_inert
            if statement.is_guarded or (overdue and not is_quick):
                continue
            try:
                runner.run(statement, self.path)
            except BaseException as failure:
                self._failures.append((statement, failure))
