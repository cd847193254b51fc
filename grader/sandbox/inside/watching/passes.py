"""Each run of a model: its mode, its inputs, and whether weights were updated on it."""

from __future__ import annotations

import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from grader.sandbox.events import Forward, FrozenWeights, Line, Samples, Stray, fingerprints
from grader.sandbox.inside.watching.flow import Flow
from grader.sandbox.inside.watching.log import Log, has_gradient, is_weight, storage, tensors

MAX_SAMPLES = 400_000
_DROPPING = {"lstm", "gru", "rnn_tanh", "rnn_relu", "multi_head_attention_forward"}


@dataclass
class _Lesson:
    """What a backward pass went through, which counts once one of these weights is updated."""

    line: Line | None
    weights: list[Tensor]
    run: Forward | None
    samples: list[Tensor]
    is_module: bool


class Passes:
    def __init__(self, log: Log, flow: Flow, keeps_samples: bool) -> None:
        self.running: list[nn.Module] = []
        self.has_modes = False
        self.inputs: set[int] = set()  # the ids of weights that were a model's input
        self.keeps_samples = keeps_samples
        self._log, self._flow = log, flow
        self._own: dict[int, Tensor] = {}  # the running model's parameters, by id
        self._has_data = False  # whether the running model was given any
        self._layers: list[tuple[bool, Line | None]] = []  # of this run, and if each was active
        self._pending: deque[_Lesson] = deque(maxlen=512)
        self._last_batch: object = None  # most small loops learn from the same one again and again
        self._samples: defaultdict[tuple[Line | None, int], set[int]] = defaultdict(set)

    @property
    def in_model(self) -> bool:
        """A loss may be a module too, but has no parameters."""
        return bool(self.running and self._own)

    def layer_line(self) -> Line | None:
        """Where the running layer was made, if no line of the student's calls it."""
        if len(self.running) > 1 and isinstance(self.running[-2], nn.Sequential):
            layer = self.running[-1]
            if type(layer).__module__.startswith("torch."):
                line: Line | None = self._log.made_at.get(layer)
                return line
        return None

    def enter(self, module: nn.Module, arguments: object) -> None:
        if not self.running:
            self._own = {id(weight): weight for weight in module.parameters()}
            self._has_data = any(t.ndim and not t.requires_grad for t in tensors(arguments))
            self._layers = []
            if not all(weight.requires_grad for weight in self._own.values()):
                self._log.once(FrozenWeights(None))
            self._flow.enter_model()
            self.inputs.update(id(t) for t in tensors(arguments) if is_weight(t))
        self.running.append(module)

    def leave(self, module: nn.Module, arguments: object, result: object) -> None:
        if not self.running or self.running.pop() is not module or self.running:
            return
        inputs, outputs = tensors(arguments), tensors(result)
        self._flow.leave_model(outputs)
        run = self._run_of(module, inputs, outputs) if self._layers and outputs else None
        if run:
            self._log.once(run)
            self._flow.mark(outputs, frozenset([run]))
        self._await_backward(outputs, list(self._own.values()), run, inputs, is_module=True)

    def note_operation(self, name: str, args: Any, kwargs: Any, inputs: list[Tensor]) -> None:
        if self.running and (is_active := _activity(name, args, kwargs)) is not None:
            self.has_modes = True
            line = (self.layer_line() or self._log.line()) if is_active else None
            self._layers.append((is_active, line))
        if self.in_model and self._log.is_detailed:
            for weight in inputs:
                if is_weight(weight) and id(weight) not in self._own and self._is_stray(weight):
                    log = self._log
                    log.extend(Stray(log.made_at.get(weight), log.numbers([weight])))

    def note_data(self, inputs: list[Tensor], result: object) -> None:
        """A model need not be a module: any data that meets a weight is an input."""
        if self.in_model and self._has_data:
            return  # a sample that the model has rescaled may equal another one
        weights = [t._base if t._base is not None else t for t in inputs if t.requires_grad]
        if (weights := list(filter(is_weight, weights))) and len(weights) < len(inputs):
            self._await_backward(tensors(result), weights, None, inputs)

    def before_backward(self, losses: list[Tensor]) -> None:
        for run in self._flow.runs_behind(losses):
            self._log.once(replace(run, fate="in a loss"))
        self._keep(lesson for lesson in self._pending if any(map(has_gradient, lesson.weights)))

    def updated(self, targets: Iterable[Tensor]) -> None:
        if not self._pending:
            return
        places, waiting = set(map(storage, targets)), []
        for lesson in self._pending:
            if lesson.weights and places.isdisjoint(map(storage, lesson.weights)):
                waiting.append(lesson)
            elif not lesson.weights or any(map(has_gradient, lesson.weights)):
                self._learn(lesson)
        self._keep(waiting)

    def take_samples(self) -> list[Samples]:
        taken, self._samples, self._last_batch = self._samples, defaultdict(set), None
        return [
            Samples(line, np.array([*found], "u8").tobytes(), size)
            for (line, size), found in taken.items()
        ]

    def _keep(self, lessons: Iterable[_Lesson]) -> None:
        self._pending = deque(lessons, self._pending.maxlen)

    def _is_stray(self, weight: Tensor) -> bool:
        if isinstance(weight, nn.Parameter):
            return id(weight) not in self.inputs
        return any(weight is held for held in tensors(vars(self.running[-1])))

    def _run_of(
        self, module: nn.Module, inputs: list[Tensor], outputs: list[Tensor]
    ) -> Forward | None:
        frames = list(self._log.frames())
        is_blank = bool(inputs) and not inputs[0].any()
        if is_blank or _is_updating_statistics() or any(_constructs(frame) for frame, _ in frames):
            return None  # it is run to find a shape, or for its side effects
        active = [line for is_active, line in self._layers if is_active]
        return Forward(
            frames[0][1] if frames else None,
            module.training,
            bool(active),
            active[0] if active else None,
            any(output.requires_grad for output in outputs),
            "run",
        )

    def _await_backward(
        self,
        outputs: list[Tensor],
        weights: list[Tensor],
        run: Forward | None,
        data: list[Tensor],
        is_module: bool = False,
    ) -> None:
        data = [t for t in data if self.keeps_samples and t.ndim and not t.requires_grad]
        if not (run or data):
            return
        line = self._call_line()

        def arrive(gradient: Tensor | None) -> None:
            if gradient is None:
                return
            if run:
                self._log.once(replace(run, fate="in a loss"))
            with torch._C.DisableTorchFunction():
                samples = [found for batch in data for found in _reached(batch, gradient)]
            self._pending.append(_Lesson(line, weights, run, samples, is_module))

        for output in outputs:
            if output.grad_fn is not None:
                output.register_hook(arrive)  # type: ignore[no-untyped-call]

    def _call_line(self) -> Line | None:
        """The line that runs the model, and not one inside it."""
        inner = set(map(id, self.running))
        outside = (
            line
            for frame, line in self._log.frames()
            if not inner or id(frame.f_locals.get("self")) not in inner
        )
        return next(outside, None)

    def _learn(self, lesson: _Lesson) -> None:
        if lesson.run:
            self._log.once(replace(lesson.run, fate="learnt from"))
        for batch in lesson.samples:
            if batch.numel() and sum(map(len, self._samples.values())) < MAX_SAMPLES:
                values = batch.float().numpy()
                if (this := (lesson.line, values.shape, values.tobytes())) != self._last_batch:
                    size = values[0].size if lesson.is_module else 0
                    self._samples[lesson.line, size].update(fingerprints(values).tolist())
                    self._last_batch = this


def _reached(batch: Tensor, gradient: Tensor) -> list[Tensor]:
    """A sample whose output is left out of the loss is not trained on."""
    if batch.layout is not torch.strided or batch.is_complex():
        return []
    if gradient.layout is not torch.strided or gradient.shape[:1] != batch.shape[:1]:
        return [batch, batch[None]]  # it may be one sample, with no batch axis
    if gradient.all() and gradient.numel():
        return [batch.clone()]
    return [batch[gradient.unsqueeze(-1).flatten(1).any(dim=1)]]


def _activity(name: str, args: Any, kwargs: Any) -> bool | None:
    """Whether this operation behaves as in training. None if its mode makes no difference."""
    if name == "batch_norm":
        has_statistics = len(args) > 1 and args[1] is not None
        return kwargs.get("training") if has_statistics else None
    if "dropout" not in name and (name not in _DROPPING or _has_one_layer(name, args)):
        return None
    values = [*args, *kwargs.values(), None]
    kinds = (float, int) if "dropout" in name else (float,)  # elsewhere, an int is a size
    rates = (p for p in pairwise(values) if isinstance(p[0], kinds) and not isinstance(p[0], bool))
    rate, following = next(rates, (0, None))
    return bool(kwargs.get("training", following)) if rate else None


def _has_one_layer(name: str, args: Any) -> bool:
    return "attention" not in name and next((a for a in args if type(a) is int), 1) == 1


def _constructs(frame: Any) -> bool:
    return frame.f_code.co_name == "__init__" and isinstance(frame.f_locals.get("self"), nn.Module)


def _is_updating_statistics() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "update_bn":
        frame = frame.f_back
    return frame is not None
