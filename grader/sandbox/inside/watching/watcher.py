"""Puts the server's operations under watch, and hands the events to the check process."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import msgspec
import torch

from grader.sandbox.draws import Draw
from grader.sandbox.events import End, Event, Outcome, Trace, held_out_event
from grader.sandbox.inside.loader import Loader
from grader.sandbox.inside.statements import OutOfTime
from grader.sandbox.inside.watching.log import Log
from grader.sandbox.inside.watching.recorder import Recorder, SeenEnough

Operations = dict[str, Callable[..., object]]

_RUNNING_NO_CODE = ("prepare", "plan", "forbid", "restore", "whereabouts", "watch")


class Watcher:
    """Adds the operations `trace` and `unwatch`. If it `may_stop` a call, nobody needs its end."""

    def __init__(
        self, operations: Operations, loader: Loader, may_stop: bool, keeps_samples: bool
    ) -> None:
        self._operations, self._unwatched = operations, dict(operations)
        self._loader, self._may_stop = loader, may_stop
        self._log = Log(lambda filename, line: loader.first_own([(filename, line)]))
        self._recorder = Recorder(self._log, keeps_samples)
        self._loading: list[tuple[list[int], list[Event]]] = []  # by the statements that ran
        self._names: set[str] = set()
        for name, operation in self._unwatched.items():
            if name not in _RUNNING_NO_CODE:
                operations[name] = partial(self._run, operation, may_stop)
        operations.update(execute=self._execute, get=self._get)
        operations.update(trace=self._trace, unwatch=self._unwatch)
        loader.module.__class__ = _noting_names(self._names)
        Draw.on_hold_out = self._hold_out

    def _hold_out(self, *inputs: Any) -> None:
        self._recorder.passes.keeps_samples = True
        with torch._C.DisableTorchFunction():
            for each in inputs:
                self._log.once(held_out_event(torch.as_tensor(each).detach().float().numpy(), None))

    def _unwatch(self) -> None:
        self._operations.clear()
        self._operations.update(self._unwatched)
        self._loader.module.__class__ = ModuleType

    def _get(self, name: str) -> object:
        self._names.add(name)
        return self._unwatched["get"](name)

    def _execute(self, statements: list[int]) -> None:
        try:
            self._run(self._unwatched["execute"], False, statements)
        finally:
            if len(events := self._take()) > 1:
                self._loading.append((statements, events))
            self._names.clear()

    def _run(self, operation: Callable[..., object], may_stop: bool, *arguments: object) -> object:
        error: BaseException | None = None
        try:
            with self._recorder.recording(may_stop):
                return operation(*arguments)
        except BaseException as raised:
            error = raised
            raise
        finally:
            self._end(error)

    def _end(self, error: BaseException | None) -> None:
        log = self._log
        frames = traceback.walk_tb(error.__traceback__) if error else ()
        lines = [log.line_at(frame.f_code.co_filename, number) for frame, number in frames]
        line = [None, *filter(None, lines)][-1]
        log.once(End(line, _outcome(error), self._recorder.updates.moved(), log.is_detailed))

    def _take(self) -> list[Event]:
        events = [*self._log.take(), *self._recorder.passes.take_samples()]
        self._recorder.forget()
        is_confused, self._recorder.is_confused = self._recorder.is_confused, False
        return [] if is_confused else events

    def _trace(self, also_used: list[str]) -> bytes:
        """What was seen since the last time."""
        names = sorted(self._names.union(also_used))
        needed = self._loader.needed_by(names) if self._loading else set()
        self._names.clear()
        loading = [e for run, events in self._loading if needed.intersection(run) for e in events]
        return msgspec.msgpack.encode(Trace(self._take(), loading, names))


def _noting_names(names: set[str]) -> type[ModuleType]:
    class NotingModule(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            names.add(name)
            return super().__getattribute__(name)

    return NotingModule


def _outcome(error: BaseException | None) -> Outcome:
    if error is None:
        return "returned"
    if isinstance(error, SeenEnough | OutOfTime):
        return "stopped"
    if type(error) is TypeError and "NoneType" in str(error):
        return "met None"
    if type(error) is ValueError and "empty parameter list" in str(error):
        return "no parameters"
    return "raised"
