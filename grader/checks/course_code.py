"""A course's modules in the check process: what they may read, and what they remember."""

from __future__ import annotations

import os
import pickle
import random
import sys
import sysconfig
import traceback
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import FunctionType, GeneratorType, ModuleType
from typing import Any

import numpy as np

import grader
from grader.course import Assignment
from grader.errors import CourseError, Location
from grader.text import _

_ENGINE = f"{Path(grader.__file__).parent}{os.sep}"
_INSTALLED = (_ENGINE, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
_ATOMS = (str, int, float, bytes, type(None))
_running: list[CourseCode] = []


class CourseCode:
    """The modules are importable only while `running`, so another course never finds them."""

    def __init__(self, assignment: Assignment) -> None:
        self._root, self._folder = assignment.course.root, assignment.course.folder
        self._packages = {self._folder.name, *(path.stem for path in self._folder.iterdir())}
        self._sources = set(map(str, assignment.sources))
        self.modules: dict[str, ModuleType] = {}
        _watch_reads()

    @contextmanager
    def running(self) -> Iterator[None]:
        newest, wrote_bytecode = next(reversed(sys.modules)), sys.dont_write_bytecode
        for name, module in self.modules.items():
            sys.modules.setdefault(name, module)
        sys.path.insert(0, str(self._folder))
        sys.dont_write_bytecode = True  # a cached check would outlive an edit in the same second
        _running.append(self)
        try:
            yield
        finally:
            _running.pop()
            sys.dont_write_bytecode = wrote_bytecode
            sys.path.remove(str(self._folder))
            for name in list(takewhile(newest.__ne__, reversed(sys.modules)))[::-1]:
                if name.partition(".")[0] in self._packages:
                    self.modules[name] = sys.modules.pop(name)

    def owns(self, file: str) -> bool:
        return file.startswith(f"{self._folder}{os.sep}")

    def has_module(self, name: str) -> bool:
        """Whether this is one of the course's modules, and not just the name of an assignment."""
        path = self._folder.joinpath(*name.split("."))
        return Path(f"{path}.py").is_file()

    def place(self, file: str | os.PathLike[str], line: int | None) -> Location:
        return Location(Path(os.path.relpath(file, self._root)).as_posix(), line)

    def place_of(self, error: BaseException) -> Location | None:
        """The last of the course's lines on the way to this error."""
        frames = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 1))
        return next((self.place(*frame) for frame in reversed(frames) if self.owns(frame[0])), None)

    def require_source(self, file: str) -> None:
        """An edit to a file outside the version would leave wrong grades standing as current."""
        is_inside = file.startswith(f"{self._root}{os.sep}") and not file.startswith(_INSTALLED)
        if not is_inside or file in self._sources or "__pycache__" in file:
            return
        if not Path(file).is_file():
            return
        callers = (frame.f_code.co_filename for frame, _line in traceback.walk_stack(None))
        ours = (name for name in callers if self.owns(name) or name.startswith(_ENGINE))
        if self.owns(next((name for name in ours if name != __file__), "")):
            message = _(
                "A change to {file} would regrade nobody, so checks may not use it. Keep it in "
                "the assignment's folder, or in a shared one such as assignments/common/.",
                file=self.place(file, None).file,
            )
            raise CourseError(message)

    def memory(self, parameters: Iterable[object]) -> list[object]:
        """A summary of all that the modules and these values hold. It changes when they do."""
        summary: list[object] = []
        seen: dict[int, object] = {}
        waiting = [*parameters, *map(vars, self.modules.values())]
        while waiting:
            value = waiting.pop()
            if isinstance(value, _ATOMS):
                summary.append(value)
            elif id(value) not in seen:
                seen[id(value)] = value  # kept, so that its id is not given out again
                summary.append(type(value))
                waiting += self._contents(value)
        return summary

    def _contents(self, value: Any) -> list[object]:
        if isinstance(value, FunctionType):
            is_ours = value.__module__ in self.modules
            return [value.__defaults__, value.__kwdefaults__, vars(value)] if is_ours else []
        if isinstance(value, type):
            return self._attributes(value, value)
        if isinstance(value, dict):
            # Python's own entries, such as `__builtins__`, lead out of the course.
            return [len(value), *[each for key, each in value.items() if str(key)[:2] != "__"]]
        if isinstance(value, list | tuple | set | deque | bytearray):
            return [len(value), *value]
        if isinstance(value, np.ndarray):
            is_flat = value.flags.c_contiguous and value.dtype.kind in "biufc"  # needs no copy
            return [zlib.crc32(value.data if is_flat else value.tobytes())]
        if isinstance(value, GeneratorType):
            frame = getattr(value, "gi_frame", None)
            return [frame.f_lasti, dict(frame.f_locals)] if frame else []
        if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
            return [pickle.dumps(value)]
        if isinstance(value, Iterator):
            return [os.urandom(8)]  # how far it has got cannot be seen, so it is never the same
        return self._attributes(value, type(value))

    def _attributes(self, value: object, kind: type) -> list[object]:
        is_ours = kind.__module__ in self.modules or kind.__module__ == "types"
        return [dict(vars(value))] if is_ours and hasattr(value, "__dict__") else []


def running_course() -> CourseCode:
    if not _running:
        raise CourseError(_("This works only in a course's checks, while `grade` runs them."))
    return _running[-1]


@cache
def _watch_reads() -> None:
    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _running and not isinstance(arguments[0], int):
            _running[-1].require_source(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100

    sys.addaudithook(on_event)
