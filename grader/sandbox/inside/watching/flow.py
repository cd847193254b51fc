"""Follows values on their way to a loss: where they left the graph, and what squashed them."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import Parameter
from torch.utils.weak import WeakIdKeyDictionary

from grader.sandbox.events import Cut, Forward, Line, Loss, Mismatch
from grader.sandbox.inside.watching.log import (
    Log,
    has_gradient,
    is_weight,
    leaves,
    storage,
    tensors,
    weights_behind,
)

Origin = tuple[Line | None, bool] | Forward  # a cut and whether by `no_grad`, or a run of a model

_LEAVING_TORCH = {"item", "tolist", "numpy", "float", "array"}
_KEEPING_VALUES = {
    *("view", "view_as", "reshape", "reshape_as", "flatten", "ravel", "squeeze", "unsqueeze"),
    *("permute", "transpose", "t", "T", "mT", "movedim", "contiguous", "getitem", "clone"),
    *("to", "float", "double", "cpu", "type", "type_as", "clamp", "clip", "cat", "stack"),
}
_SQUASHING: dict[str, Literal["sigmoid", "softmax"]] = {
    "sigmoid": "sigmoid",
    "special_expit": "sigmoid",
    "softmax": "softmax",
}
_APPLIED_BY = {"binary_cross_entropy_with_logits": "sigmoid", "cross_entropy": "softmax"}
_PAIRWISE_LOSSES = {
    *("mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss"),
    *("binary_cross_entropy", "binary_cross_entropy_with_logits"),
}
_PAIRWISE = {"sub", "rsub", "subtract", "mul", "rmul", "eq", "ne"}


class Flow:
    def __init__(self, log: Log) -> None:
        self.no_grad_line: Line | None = None
        self._log = log
        self._origins: Any = WeakIdKeyDictionary()
        self._squashed: Any = WeakIdKeyDictionary()
        self._behind: defaultdict[Origin, set[int]] = defaultdict(set)
        self._outside: deque[tuple[object, frozenset[Origin]]] = deque(maxlen=16)
        self._in_numpy: frozenset[Origin] = frozenset()  # since the running model was called
        self._used: dict[int, Tensor] = {}  # weights, since the last backward pass
        self._last_cut: Line | None = None

    def follow(self, name: str, arguments: object, inputs: list[Tensor], result: object) -> None:
        outputs = tensors(result)
        is_leaving = not outputs and name in _LEAVING_TORCH
        if not (outputs or is_leaving) or name.endswith("_like") or name.startswith("new"):
            return
        origins = self._origins_of(inputs)
        for value, its_origins in self._outside:
            if any(value is part for part in (*leaves(arguments, 1), *leaves(arguments))):
                origins |= its_origins
        attached = [tensor for tensor in inputs if tensor.requires_grad]
        self._used.update((id(tensor), tensor) for tensor in attached if tensor.is_leaf)
        if attached and not any(output.grad_fn or output is inputs[0] for output in outputs):
            origins |= {self._cut(attached)}
        if origins and is_leaving:
            self._outside.append((result, origins))
            self._in_numpy |= origins if name in ("numpy", "array", "tolist") else frozenset()
        self.mark(outputs, origins)

    def mark(self, outputs: Iterable[Tensor], origins: frozenset[Origin]) -> None:
        for output in outputs if origins else ():
            self._origins[output] = origins | self._origins.get(output, frozenset())

    def enter_model(self) -> None:
        self._in_numpy = frozenset()

    def leave_model(self, outputs: list[Tensor]) -> None:
        self.mark(outputs, self._in_numpy)  # NumPy's arithmetic cannot be followed

    def runs_behind(self, losses: list[Tensor]) -> list[Forward]:
        return [origin for origin in self._origins_of(losses) if isinstance(origin, Forward)]

    def cuts_behind(self, losses: list[Tensor], reached: list[Tensor]) -> tuple[Cut, ...]:
        """After a backward pass: the cuts that left weights without a gradient."""
        log = self._log
        cuts = [
            Cut(origin[0], frozenset(self._behind[origin]), origin[1])
            for origin in self._origins_of(losses)
            if isinstance(origin, tuple)
        ]
        used = [w for w in self._used.values() if isinstance(w, Parameter)] or self._used.values()
        if not cuts and log.numbers(reached).isdisjoint(log.numbers(used)):
            cuts = [Cut(self._last_cut or log.line(), log.numbers(used))]
        self._used, self._last_cut = {}, None
        got = log.numbers(reached)
        starved = (
            (cut, frozenset(n for n in cut.weights - got if not has_gradient(log.weights[n])))
            for cut in sorted(cuts, key=lambda cut: str(cut.line))
        )
        return tuple(Cut(cut.line, weights, cut.by_no_grad) for cut, weights in starved if weights)

    def note_squashing(
        self, name: str, inputs: list[Tensor], result: object, layer_line: Callable[[], Line | None]
    ) -> None:
        """`layer_line` gives that of the running layer, if it stands in a list of layers."""
        if not isinstance(result, Tensor) or not inputs:
            return
        if name in _SQUASHING:
            self._squashed[result] = (_SQUASHING[name], layer_line() or self._log.line())
        elif name in _KEEPING_VALUES and inputs[0] in self._squashed:
            self._squashed[result] = self._squashed[inputs[0]]
        elif name not in _KEEPING_VALUES and self._squashed:
            self._squashed.pop(result, None)  # changed in place

    def note_loss(self, name: str, inputs: list[Tensor], in_model: bool) -> None:
        if len(inputs) < 2:
            return
        log, outputs, labels = self._log, inputs[0], inputs[1]
        if name in _APPLIED_BY and outputs in self._squashed:
            after, line = self._squashed[outputs]
            if after == _APPLIED_BY[name]:
                log.once(Loss(line or log.line(), after))
        if name in _PAIRWISE_LOSSES and outputs.shape != labels.shape:
            is_refused = name.startswith("binary") and labels.numel() > 1  # one cannot broadcast
            if outputs.numel() == labels.numel() and (is_refused or _is_crossed(outputs, labels)):
                log.once(Mismatch(log.line(), tuple(outputs.shape), tuple(labels.shape)))
        elif name in _PAIRWISE and not in_model and _is_crossed(outputs, labels):
            computed = [t for t in (outputs, labels) if t.grad_fn or self._is_cut(t)]
            is_column = outputs.squeeze().ndim == 1  # whole rows are often paired on purpose
            if is_column and len(computed) == 1 and not (is_weight(outputs) or is_weight(labels)):
                other = labels if computed[0] is outputs else outputs
                log.once(Mismatch(log.line(), tuple(computed[0].shape), tuple(other.shape)))

    def _is_cut(self, tensor: Tensor) -> bool:
        return bool(self._origins.get(tensor))

    def _origins_of(self, values: list[Tensor]) -> frozenset[Origin]:
        return frozenset().union(*(self._origins.get(value, ()) for value in values))

    def _cut(self, attached: list[Tensor]) -> Origin:
        by_no_grad = not torch.is_grad_enabled()
        line = (self.no_grad_line if by_no_grad else None) or self._log.line()
        self._behind[line, by_no_grad] |= self._log.numbers(weights_behind(attached))
        self._last_cut = line
        return line, by_no_grad


def _is_crossed(one: Tensor, other: Tensor) -> bool:
    """Whether as many values on each side, such as [B, 1] and [B], are paired all with all."""
    if one.ndim == other.ndim or one.numel() != other.numel() or storage(one) == storage(other):
        return False
    sizes = zip(reversed(one.shape), reversed(other.shape), strict=False)
    return one.squeeze().shape == other.squeeze().shape and any(a != b for a, b in sizes)
