"""Runs a program one statement at a time, and finds the student's own line in a traceback."""

from __future__ import annotations

import gc
import linecache
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import FrameType, ModuleType

import msgspec

from grader.sandbox.channel import Place
from grader.sandbox.inside import packages
from grader.sandbox.inside.helpers import Helpers
from grader.sandbox.inside.planner import Planner
from grader.sandbox.inside.statements import Runner, Statement, split
from grader.sandbox.plan import WHOLE


class Loader:
    def __init__(self, scratch: Path) -> None:
        self.module = ModuleType("solution")
        self._scratch = scratch
        self._cells: dict[str, tuple[str, int | None]] = {}
        self._statements: list[Statement] = []
        self._filenames: list[str] = []  # of each statement
        self._text = ""
        self._given: set[str] = set()  # staff's modules
        self._runner = Runner(self.module)
        self.helpers = Helpers(scratch)

    def prepare(self, file: str, cells: list[tuple[int | None, str]], given: list[str]) -> None:
        self._given = {str(self._scratch / name) for name in given}
        path = self._scratch / file
        self.module.__file__ = str(path)
        # A whole model's class is looked up here, whether it was saved now or by the student.
        sys.modules["solution"] = sys.modules["__main__"] = self.module
        os.chdir(path.parent)
        sys.path.insert(0, str(path.parent))
        packages.install(path.parent)
        sys.argv = [file]
        self._text = "\n".join(code for _cell, code in cells)
        defined: set[str] = set()
        for cell, code in cells:
            filename = f"{path}" if cell is None else f"<cell {cell}>"
            self._cells[filename] = (file, cell)
            linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
            with _without_collecting():
                statements = list(split(code, filename))
            if cell is not None and any(statement.is_broken for statement in statements):
                # A notebook never ran this cell, so it must not replace a working definition.
                statements = [s for s in statements if s.is_broken or defined.isdisjoint(s.names)]
            defined.update(name for s in statements if not s.is_broken for name in s.names)
            self._statements += statements
            self._filenames += [filename] * len(statements)

    def plan(self, graded: list[str], version: int) -> bytes:
        cells = [self._cells[filename][1] for filename in self._filenames]
        with _without_collecting():
            plan = Planner(self._statements, cells, self._text, Path.cwd()).plan(graded, version)
        return msgspec.json.encode(plan)

    def needed_by(self, names: list[str]) -> set[int]:
        """The statements that these names rest on, in any version of the program."""
        planner = Planner(self._statements, [None] * len(self._statements), self._text, Path.cwd())
        first = planner.plan(names, 0)
        plans = [first, *(planner.plan(names, v) for v in (*range(1, first.versions), WHOLE))]
        steps = [step for plan in plans for step in plan.steps if step.kind != "experiment"]
        return {index for step in steps for index in step.statements}

    def execute(
        self, indices: list[int], around: Callable[[], AbstractContextManager[None]]
    ) -> None:
        """Run them all, and then raise the first failure."""
        failures: list[Exception] = []
        for index in indices:
            try:
                with around(), self.helpers.lenient():
                    self._runner.run(self._statements[index], self._filenames[index])
            except Exception as failure:
                failures = failures or [failure]
        if failures:
            raise failures[0]

    def is_in_folder(self, filename: str) -> bool:
        return filename.startswith(f"{self._scratch}{os.sep}")

    def owns(self, filename: str) -> bool:
        """Whether this code is the student's."""
        is_theirs = self.is_in_folder(filename) and filename not in self._given
        return is_theirs or filename in self._cells

    def owns_module(self, name: str) -> bool:
        module = sys.modules.get(name)
        return module is self.module or self.owns(getattr(module, "__file__", None) or "")

    def place_of_name(self, module: ModuleType, name: str) -> Place | None:
        """The last statement that binds a name in one of the student's modules."""
        found = list(zip(self._filenames, self._statements, strict=True))
        if module is not self.module and (file := module.__file__):
            found = [(file, each) for each in split("".join(linecache.getlines(file)), file)]
        return self.first_own((file, s.line) for file, s in reversed(found) if name in s.names)

    def place_of_error(self, error: BaseException) -> Place | None:
        lines = _lines(traceback.walk_tb(error.__traceback__))
        if isinstance(error, SyntaxError) and error.filename:
            lines.append((error.filename, error.lineno or 1))
        return self.first_own(reversed(lines))

    def caller_of_error(self, error: BaseException) -> Place | None:
        lines = reversed(_lines(traceback.walk_tb(error.__traceback__)))
        return self.first_own(lines) and self.first_own(lines)  # the second search goes on outwards

    def place_of_frame(self, frame: FrameType | None) -> Place | None:
        return self.first_own(_lines(traceback.walk_stack(frame)))

    def first_own(self, lines: Iterable[tuple[str, int]]) -> Place | None:
        for filename, line in lines:
            if filename in self._cells:
                return Place(*self._cells[filename], line)
            if self.owns(filename):
                return Place(Path(filename).relative_to(self._scratch).as_posix(), None, line)
        return None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Looking for garbage among a long program's syntax trees takes longer than making them."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _lines(frames: Iterable[tuple[FrameType, int | None]]) -> list[tuple[str, int]]:
    return [
        (frame.f_code.co_filename, line or frame.f_code.co_firstlineno) for frame, line in frames
    ]
