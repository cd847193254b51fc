"""Runs a program one statement at a time, and finds the student's own line in a traceback."""

from __future__ import annotations

import linecache
import os
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from grader.sandbox.channel import Place
from grader.sandbox.inside.gallery import gallery
from grader.sandbox.inside.helpers import Helpers
from grader.sandbox.inside.reused_names import ReusedNames
from grader.sandbox.inside.statements import Runner, Statement, split


class Loader:
    def __init__(self, scratch: Path) -> None:
        self.module = ModuleType("solution")
        self.reused_names = ReusedNames(vars(self.module))
        self._scratch = scratch
        self._cells: dict[str, tuple[str, int | None]] = {}
        self._statements: list[tuple[str, Statement, bool] | None] = []  # None ends a cell
        self._runner = Runner(self.module)
        self._helpers = Helpers(scratch)

    def prepare(self, file: str, cells: list[tuple[int | None, str]]) -> list[Any]:
        """Split the cells, and return each statement's cell, line, names and whether it defines."""
        path = self._scratch / file
        self.module.__file__ = str(path)
        # A whole model's class is looked up here, whether it was saved now or by the student.
        sys.modules["solution"] = sys.modules["__main__"] = self.module
        os.chdir(path.parent)
        sys.path.insert(0, str(path.parent))
        sys.argv = [file]
        listing = []
        for cell, code in cells:
            filename = f"{path}" if cell is None else f"<cell {cell}>"
            self._cells[filename] = (file, cell)
            linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
            statements = split(code, filename)
            stray = cell is not None and any(isinstance(s.node, SyntaxError) for s in statements)
            for statement in statements:
                self._statements.append((filename, statement, stray))
                listing.append((cell, statement.line, statement.names, statement.is_definition))
            if statements and cell is not None and "matplotlib.pyplot" in sys.modules:
                self._statements.append(None)
                listing.append((cell, statements[-1].line, [], False))
        return listing

    def execute(self, index: int) -> None:
        if (step := self._statements[index]) is None:
            gallery.show()  # as a notebook does, so that the next cell starts a new figure
            return
        filename, statement, stray = step
        redefines = any(name in vars(self.module) for name in statement.names)
        if stray and redefines and not isinstance(statement.node, SyntaxError):
            return  # a notebook never ran this cell, so it must not replace a working definition
        assigned = [] if statement.is_definition else statement.names
        with self._helpers.lenient(), self.reused_names.watching(assigned):
            self._runner.run(statement, filename)

    def place_of_error(self, error: BaseException) -> Place | None:
        lines = _lines(traceback.walk_tb(error.__traceback__))
        if isinstance(error, SyntaxError) and error.filename:
            lines.append((error.filename, error.lineno or 1))
        return self._first_own(reversed(lines))

    def place_of_frame(self, frame: FrameType | None) -> Place | None:
        return self._first_own(_lines(traceback.walk_stack(frame)))

    def _first_own(self, lines: Iterable[tuple[str, int]]) -> Place | None:
        for filename, line in lines:
            if filename in self._cells:
                return Place(*self._cells[filename], line)
            if Path(filename).is_relative_to(self._scratch):
                return Place(Path(filename).relative_to(self._scratch).as_posix(), None, line)
        return None


def _lines(frames: Iterable[tuple[FrameType, int | None]]) -> list[tuple[str, int]]:
    return [
        (frame.f_code.co_filename, line or frame.f_code.co_firstlineno) for frame, line in frames
    ]
