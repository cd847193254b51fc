"""What code from a notebook expects to find without a kernel."""

from __future__ import annotations

import builtins
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_RUN_THEIR_CODE = ("time", "timeit", "capture", "prun")
_SHOWABLE = ("HTML", "Image", "Latex", "Markdown", "Math", "SVG")


class Shell:
    """`get_ipython()`, as scripts exported from a notebook use it."""

    def run_cell_magic(self, name: str, _options: str, body: str) -> None:
        if name in _RUN_THEIR_CODE:
            exec(body, sys._getframe(1).f_globals)

    def run_line_magic(self, name: str, line: str) -> Any:
        if name != "time":
            return None
        caller = sys._getframe(1)
        try:
            code = compile(line, "<magic>", "eval")
        except SyntaxError:
            code = compile(line, "<magic>", "exec")
        return eval(code, caller.f_globals, caller.f_locals)

    def system(self, *_arguments: object) -> None:
        pass

    magic = getoutput = system


def display(*objects: object, **_options: object) -> None:
    for shown in objects:
        print(repr(shown))


def _ignore(*_arguments: object, **_options: object) -> None:
    pass


class _StandIns:
    """The last finder to be asked, so it serves only where IPython is not installed."""

    def find_spec(self, name: str, _path: Any, _target: Any = None) -> ModuleSpec | None:
        # Libraries import IPython to see whether they are in a notebook. They are not.
        if name in ("IPython", "IPython.display") and _is_imported_by_student():
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "IPython":
            vars(module).update(get_ipython=_ignore, version_info=(9, 0, 0))
        else:
            vars(module).update(dict.fromkeys(_SHOWABLE, _ignore))
            vars(module).update(display=display, clear_output=_ignore)


def _is_imported_by_student() -> bool:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen"):
        frame = frame.f_back
    return "-packages" not in frame.f_code.co_filename


def install() -> None:
    vars(builtins).update(display=display, get_ipython=Shell)
    sys.meta_path.append(_StandIns())
