"""Which of the student's functions a body's result, or its failure, goes back to."""

from __future__ import annotations

import inspect
import linecache
import sys
import traceback
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from msgspec.structs import astuple

from grader.sandbox.channel import Place
from grader.sandbox.inside.loader import Loader

BODY_FILE = "<check {}>"
MAX_CALLS = 20_000  # followed in one run, which takes about 10 ms
MAX_ENTRIES = 50


class Origins:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._calls_left = MAX_CALLS
        self._is_in_call = False
        self._places: dict[CodeType, Place | None] = {}
        self._made: dict[int, tuple[weakref.ref[Any], CodeType]] = {}
        self._latest: CodeType | None = None
        self._gave_nothing: CodeType | None = None
        self._entries: list[CodeType | None] = []
        self._step: tuple[str, int] | None = None
        self._imported: list[tuple[str, list[str]]] = []

    def expect(self, module: str, members: list[str]) -> None:
        self._imported.append((module, members))

    @contextmanager
    def following(self) -> Iterator[None]:
        """Note what each call from the body to the student's code returns."""
        sys.settrace(self._on_call)
        try:
            yield
        except Exception as error:
            sys.settrace(None)
            self._note_failure(error)
            raise
        finally:
            sys.settrace(None)

    def note_result(self, result: object) -> None:
        self._latest = self._maker_of(result) or self._latest
        self._entries = [self._maker_of(entry) for entry in _entries(result)]

    def summary(self) -> object:
        """The likeliest place, that of each entry of the result, and the body's failed line."""
        places = [self._place(code) for code in self._entries]
        likeliest = self._place(self._latest) or self._first_imported()
        return _plain(likeliest), [_plain(place) for place in places], self._step

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        self._calls_left -= 1
        if self._calls_left < 0:
            sys.settrace(None)
        if self._is_in_call or not self._place(frame.f_code) or frame.f_code.co_name[0] == "<":
            return None
        self._is_in_call, frame.f_trace_lines = True, False
        self._latest = frame.f_code
        return self._on_return

    def _on_return(self, frame: FrameType, event: str, value: object) -> Any:
        if event == "return":
            self._is_in_call = False
            if value is None and frame.f_code.co_name != "__init__":
                self._gave_nothing = frame.f_code
            for part in (value, *_entries(value)):
                with suppress(TypeError):  # a number or a list, which cannot be told from another
                    self._made[id(part)] = weakref.ref(part), frame.f_code
        return self._on_return

    def _maker_of(self, value: object) -> CodeType | None:
        if value is None:
            return self._gave_nothing
        made, code = self._made.get(id(value), (None, None))
        return code if made and made() is value else None

    def _note_failure(self, error: Exception) -> None:
        frames = list(traceback.walk_tb(error.__traceback__))
        prefix = BODY_FILE.partition("{")[0]
        in_body = [(f, line) for f, line in frames if f.f_code.co_filename.startswith(prefix)]
        if not in_body:
            return
        frame, line = in_body[-1]
        self._step = frame.f_code.co_filename, line
        message = str(error) if type(error).__module__ == "builtins" else ""
        if "NoneType" in message and self._gave_nothing:
            self._latest = self._gave_nothing
        # A call that does not fit the signature never enters the function, but Python names it.
        for code in _functions([*frame.f_locals.values(), *frame.f_globals.values()]):
            if message.startswith(f"{code.co_qualname}()") and self._place(code):
                self._latest = code

    def _first_imported(self) -> Place | None:
        """With no call to go by: a function that the body imports, or else its file."""
        for name, members in reversed(self._imported):
            names = getattr(sys.modules.get(name), "__dict__", {})
            codes = _functions([names[member] for member in members if member in names])
            if place := next(filter(None, map(self._place, codes)), None):
                return place
            if place := self._loader.first_own([(names.get("__file__") or "", 0)]):
                return place
        return None

    def _place(self, code: CodeType | None) -> Place | None:
        if code is not None and code not in self._places:
            is_own = self._loader.first_own([(code.co_filename, code.co_firstlineno)])
            self._places[code] = is_own and self._loader.first_own([_definition(code)])
        return code and self._places[code]


def _definition(code: CodeType) -> tuple[str, int]:
    """The file and line of its `def`. Python starts a function at its first decorator."""
    start = code.co_firstlineno
    lines = linecache.getlines(code.co_filename)[start - 1 :]
    named = (at for at, line in enumerate(lines, start) if f"def {code.co_name}(" in line)
    return code.co_filename, next(named, start)


def _plain(place: Place | None) -> object:
    return place and astuple(place)


def _entries(value: object) -> list[object]:
    parts = value.values() if isinstance(value, dict) else value
    return list(islice(parts, MAX_ENTRIES)) if isinstance(value, dict | list | tuple) else []  # type: ignore[call-overload]


def _functions(values: list[object], depth: int = 2) -> Iterator[CodeType]:
    """These functions, and those in these modules, classes and objects' classes."""
    for value in values:
        if inspect.isfunction(value):
            yield getattr(inspect.unwrap(value), "__code__", value.__code__)
        elif depth and inspect.ismodule(value):
            yield from _functions(list(vars(value).values()), depth - 1)
        elif depth:
            kind = value if inspect.isclass(value) else type(value)
            members = [member for base in kind.__mro__ for member in vars(base).values()]
            yield from _functions(members, 0)
