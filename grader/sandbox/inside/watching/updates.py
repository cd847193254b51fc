"""What happens to weights and their gradients, by an optimiser or by hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from types import FrameType
from typing import Any

from torch import Tensor
from torch.optim import Optimizer

from grader.sandbox.events import Clear, Line, Optimiser, Read, Step, Weights, Write
from grader.sandbox.inside.watching.log import Log, has_gradient, is_weight, storage, tensors


class Updates:
    def __init__(self, log: Log) -> None:
        self.after_forward = False
        self.has_updated = False
        self._log = log
        self._optimisers: dict[int, tuple[object, Optimiser]] = {}
        self._stepped: set[int] = set()
        self._numbers = count()
        self._loops: dict[object, int] = {}
        self._steps: list[tuple[bool, bool]] = []  # under way: had it gradients, and had it state
        self._own_step: FrameType | None = None
        self._stored: defaultdict[int, set[int]] = defaultdict(set)  # weights, by their storage
        self._filled: dict[int, int] = {}  # the storage of each gradient that is not empty
        self._checksums: dict[int, tuple[float, float]] = {}

    @property
    def is_stepping(self) -> bool:
        return bool(self._steps)

    def begin(self) -> None:
        self._steps.clear()

    def forget(self) -> None:
        self.has_updated = self.after_forward = False
        self._checksums.clear()

    def moved(self) -> Weights:
        weights = self._log.weights
        return frozenset(n for n, was in self._checksums.items() if _checksum(weights[n]) != was)

    def after_backward(self, reached: Weights) -> None:
        self.after_forward = False
        for number in reached:
            weight = self._log.weights[number]
            self._stored[storage(weight)].add(number)
            if number not in self._checksums:
                self._checksums[number] = _checksum(weight)
            if weight.grad is not None and has_gradient(weight):
                self._filled[number] = storage(weight.grad)

    def read_gradient(self, weight: Tensor, reader: FrameType) -> None:
        is_torch = reader.f_globals.get("__name__", "").startswith("torch.")
        if is_torch or self._steps or reader.f_code.co_name == "zero_grad" or not is_weight(weight):
            return
        log = self._log
        is_empty = not has_gradient(weight)
        log.extend(Read(log.line_in_loop(), log.numbers([weight]), is_empty, self.after_forward))

    def set_gradient(self, weight: Tensor) -> None:
        if is_weight(weight):
            self._note_cleared(self._log.numbers([weight]) & self._filled.keys())

    def wrote(self, targets: list[Tensor]) -> None:
        log, places = self._log, set(map(storage, targets))
        self._note_cleared([number for number, at in self._filled.items() if at in places])
        if self._steps:
            return
        written = log.numbers(filter(is_weight, targets)) & self._checksums.keys()
        written |= {
            number
            for place in places & self._stored.keys()
            for number in self._stored[place]
            if storage(log.weights[number]) == place
        }
        for number in written:
            self._stored[storage(log.weights[number])].add(number)  # `.data` may have been replaced
        if written:
            self.has_updated = True
            self._note_own_step()
            log.extend(Write(log.line_in_loop(), frozenset(written)))

    def made(self, optimiser: Optimizer) -> None:
        self._log.add(self._describe(optimiser, self._maker(optimiser)))

    def made_state(self) -> None:
        """Tensors made in a constructor may be the state of an optimiser written by hand."""
        for frame, _line in self._log.frames():
            if frame.f_code.co_name == "__init__":
                own = frame.f_locals.get("self")
                if _is_own_optimiser(own) and id(own) not in self._optimisers:
                    self._describe(own, self._maker(own))
                return

    def before_step(self, optimiser: Optimizer) -> None:
        had_gradients = any(map(has_gradient, _weights_of(optimiser)))
        self._steps.append((had_gradients, bool(tensors(dict(optimiser.state)))))

    def after_step(self, optimiser: Optimizer) -> None:
        if not self._steps:
            return
        had_gradients, had_state = self._steps.pop()
        log, weights = self._log, _weights_of(optimiser)
        self.has_updated = True
        is_empty = not had_gradients and not any(map(has_gradient, weights))  # after its closure
        began_state = not had_state and bool(tensors(dict(optimiser.state)))
        known, line = self._known(optimiser), log.line_in_loop()
        log.add(Step(line, log.numbers(weights), known, is_empty, self.after_forward, began_state))

    def _note_cleared(self, numbers: Iterable[int]) -> None:
        cleared = frozenset(n for n in numbers if not has_gradient(self._log.weights[n]))
        for number in cleared:
            del self._filled[number]
        if cleared:
            self._log.extend(Clear(self._log.line_in_loop(), cleared))

    def _note_own_step(self) -> None:
        log = self._log
        frame = next((f for f, _line in log.frames() if f.f_code.co_name == "step"), None)
        if frame is None or frame is self._own_step:
            return
        self._own_step, own = frame, frame.f_locals.get("self")
        if not _is_own_optimiser(own):
            return
        held = _held_by(own)
        weights = list(filter(is_weight, held))
        shapes = {weight.shape for weight in weights}
        has_state = any(not is_weight(tensor) and tensor.shape in shapes for tensor in held)
        known = self._known(own)
        began_state = has_state and known.number not in self._stepped
        self._stepped.add(known.number)
        is_empty = not any(map(has_gradient, weights))
        line = log.line_in_loop()
        log.add(Step(line, log.numbers(weights), known, is_empty, self.after_forward, began_state))

    def _known(self, optimiser: object) -> Optimiser:
        if id(optimiser) in self._optimisers:
            return self._optimisers[id(optimiser)][1]
        return self._describe(optimiser, [])

    def _maker(self, optimiser: object) -> list[Line]:
        """The lines that led to its constructor."""
        lines: list[Line] = []
        for frame, line in self._log.frames():
            lines = [] if frame.f_locals.get("self") is optimiser else [*lines, line]
        return lines

    def _describe(self, optimiser: Any, lines: list[Line]) -> Optimiser:
        number = next(self._numbers)
        loop = self._loops.setdefault((self._log.call(), *lines), number) if lines else number
        settings = getattr(optimiser, "defaults", None) or getattr(optimiser, "__dict__", {})
        numeric = [value for value in settings.values() if isinstance(value, float)]
        weights = self._log.numbers(_weights_of(optimiser))
        described = Optimiser(lines[0] if lines else None, weights, number, loop, str(numeric))
        self._optimisers[id(optimiser)] = (optimiser, described)
        return described


def _weights_of(optimiser: Any) -> list[Tensor]:
    if not isinstance(optimiser, Optimizer):
        return list(filter(is_weight, _held_by(optimiser)))
    return [p for group in optimiser.param_groups for p in group["params"] if p.requires_grad]


def _held_by(optimiser: object) -> list[Tensor]:
    return tensors(getattr(optimiser, "__dict__", {}), depth=4)


def _is_own_optimiser(value: object) -> bool:
    return callable(getattr(type(value), "step", None)) and not isinstance(value, Optimizer)


def _checksum(weight: Tensor) -> tuple[float, float]:
    values = weight.detach().abs().double()
    return float(values.sum()), float(values.square().sum())
