"""The events so far, with the student's lines and the weights that they speak of."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from types import FrameType
from typing import Any

import torch
from msgspec.structs import replace
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from grader.sandbox.channel import Place
from grader.sandbox.events import Clear, Event, Line, Read, Stray, Weights, Write

MAX_EVENTS = 20_000
OPTIMISER_METHODS = ("step", "zero_grad")


class Log:
    """While not `is_detailed`, only what is told `once` is kept."""

    def __init__(self, place_at: Callable[[str, int], Place | None]) -> None:
        self.events: list[Event] = []
        self.is_detailed = True
        self.weights: list[Tensor] = []
        self.made_at: Any = WeakIdKeyDictionary()  # the line that made a module or a parameter
        self._place_at = lru_cache(maxsize=4096)(place_at)
        self._numbers: dict[int, int] = {}
        self._told: set[Event] = set()
        self._open: dict[Event, int] = {}
        self._calls = count(1)
        self._call: tuple[FrameType | None, int] = (None, 0)

    def add(self, event: Event) -> None:
        self._open.clear()
        self.is_detailed &= len(self.events) < MAX_EVENTS
        if self.is_detailed:
            self.events.append(event)

    def extend(self, event: Clear | Read | Write | Stray) -> None:
        """A loop over the weights makes one event."""
        kind = replace(event, weights=frozenset())
        if kind in self._open:
            earlier: Any = self.events[self._open[kind]]
            self.events[self._open[kind]] = replace(event, weights=earlier.weights | event.weights)
        elif self.is_detailed:
            self._open[kind] = len(self.events)
            self.events.append(event)

    def once(self, event: Event) -> None:
        if event not in self._told:
            self._told.add(event)
            self.events.append(event)

    def take(self) -> list[Event]:
        taken, self.events = self.events, []
        self._told.clear()
        self._open.clear()
        return taken

    def numbers(self, weights: Iterable[Tensor]) -> Weights:
        found = set()
        for weight in weights:
            found.add(number := self._numbers.setdefault(id(weight), len(self.weights)))
            if number == len(self.weights):
                self.weights.append(weight)
        return frozenset(found)

    def frames(self) -> Iterator[tuple[FrameType, Line]]:
        """The student's own, from the innermost."""
        frame: FrameType | None = sys._getframe()
        while frame:
            if line := self.line_at(frame.f_code.co_filename, frame.f_lineno):
                yield frame, line
            frame = frame.f_back

    def line_at(self, filename: str, number: int | None) -> Line | None:
        place = self._place_at(filename, 1)
        return (place.file, place.cell, number or 1) if place else None

    def line(self) -> Line | None:
        return next((line for _frame, line in self.frames()), None)

    def line_in_loop(self) -> Line | None:
        """For an optimiser that the student wrote, the line that calls it."""
        line = None
        for frame, line in self.frames():  # noqa: B007
            if frame.f_code.co_name not in OPTIMISER_METHODS:
                break
        return line

    def call(self) -> int:
        """A number for the present call from the check to the student's code."""
        outermost = [None, *(frame for frame, _line in self.frames())][-1]
        if outermost is not self._call[0]:
            self._call = (outermost, next(self._calls))
        return self._call[1]


def leaves(value: object, depth: int = 3) -> Iterator[Any]:
    """What a function's arguments or result hold, as far as is worth looking."""
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list | tuple):
        yield value
    elif depth:
        for part in value[:256]:
            yield from leaves(part, depth - 1)


def tensors(value: object, depth: int = 3) -> list[Tensor]:
    """The tensors among `leaves`. This runs for every call of torch, so it makes no generators."""
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if not (depth and isinstance(value, list | tuple)):
        return []
    return [tensor for part in value[:256] for tensor in tensors(part, depth - 1)]


def is_weight(tensor: Tensor) -> bool:
    return tensor.requires_grad and tensor.is_leaf


def has_gradient(weight: Tensor) -> bool:
    if (gradient := weight.grad) is None:
        return False
    return bool(gradient._values().any() if gradient.is_sparse else gradient.any())


def storage(tensor: Tensor) -> int:
    """The same for a tensor, its `.data` and its views."""
    return tensor.untyped_storage().data_ptr() if tensor.layout is torch.strided else id(tensor)


def weights_behind(values: Iterable[Tensor]) -> list[Tensor]:
    values = list(values)
    found = [value for value in values if is_weight(value)]
    waiting: list[Any] = [value.grad_fn for value in values if value.grad_fn]
    seen = set(waiting)
    while waiting:
        node = waiting.pop()
        if hasattr(node, "variable"):
            found.append(node.variable)
        for earlier, _input in node.next_functions:
            if earlier is not None and earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
    return found
