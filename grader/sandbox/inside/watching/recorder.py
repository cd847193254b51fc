"""Follows every torch call of a request, and decides when enough of a loop has been seen."""

from __future__ import annotations

import functools
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules import module as module_hooks
from torch.optim import Optimizer
from torch.optim.optimizer import register_optimizer_step_post_hook as after_steps
from torch.optim.optimizer import register_optimizer_step_pre_hook as before_steps
from torch.overrides import TorchFunctionMode, _get_current_function_mode

from grader.sandbox.events import Backward
from grader.sandbox.inside.watching.flow import Flow
from grader.sandbox.inside.watching.forwards import Forwards
from grader.sandbox.inside.watching.log import (
    Log,
    has_gradient,
    is_weight,
    tensors,
    weights_behind,
)
from grader.sandbox.inside.watching.passes import Passes
from grader.sandbox.inside.watching.updates import Updates

PASSES = 64  # of one loop, that are recorded
PASSES_AGAIN = 6  # when another check comes to the same loop
MAX_OPERATIONS = 300_000  # of one request, that are followed in detail

_WRITING = {"__setitem__", "__iadd__", "__isub__", "__imul__", "__itruediv__", "__idiv__"}
_MAKING_STATE = {"zeros", "zeros_like", "clone"}


class SeenEnough(BaseException):
    """Ends a call that was made only to be watched."""


class Recorder(TorchFunctionMode):
    """`is_confused` once it has met code that it cannot follow, so that its events are no use."""

    def __init__(self, log: Log, keeps_samples: bool) -> None:
        super().__init__()
        self.is_confused = False
        self.log, self.flow, self.updates = log, Flow(log), Updates(log)
        self.passes = Passes(log, self.flow, keeps_samples)
        self._may_stop = False
        self._operations = 0
        self._is_aside = False
        self._ever: Counter[object] = Counter()  # backward passes, by loop
        self._lately: Counter[object] = Counter()

    def forget(self) -> None:
        """Another check begins."""
        self._lately.clear()
        self.updates.forget()
        self.passes.has_modes = False

    @contextmanager
    def recording(self, may_stop: bool) -> Iterator[None]:
        self._may_stop, self._operations, self.log.is_detailed = may_stop, 0, True
        if not may_stop:
            self._lately.clear()
        self.passes.running.clear()
        self.updates.begin()
        safely = self._hook
        with ExitStack() as stack:
            for handle in (
                module_hooks.register_module_forward_pre_hook(safely(self.passes.enter)),
                module_hooks.register_module_forward_hook(
                    safely(self.passes.leave), always_call=True
                ),
                module_hooks.register_module_parameter_registration_hook(
                    safely(lambda _module, _name, parameter: self._note_made(parameter))
                ),
                before_steps(safely(self._before_step)),
                after_steps(safely(lambda optimiser, *_: self._after_step(optimiser))),
            ):
                stack.callback(handle.remove)
            stack.enter_context(_after_construction(nn.Module, safely(self._note_made)))
            forwards = stack.enter_context(closing(Forwards()))
            stack.enter_context(
                _after_construction(nn.Module, safely(lambda made: forwards.cover(type(made))))
            )
            stack.enter_context(_after_construction(Optimizer, safely(self._note_optimiser)))
            with self:
                try:
                    yield
                finally:
                    self._come_back()  # from a step that raised

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        if self.is_confused:
            return func(*args, **kwargs)
        if name == "backward":
            return self._backward(func, args, kwargs)
        if name in ("__get__", "__set__"):
            result = func(*args, **kwargs)
            if self.log.is_detailed or name == "__set__":
                self._safely(self._note_attribute, func, args[0], result, sys._getframe(1))
            return result
        inputs = tensors((*args, *kwargs.values()))
        self._safely(self.flow.note_loss, name.strip("_"), inputs, self.passes.in_model)
        result = func(*args, **kwargs)
        self._safely(self._note_operation, name, args, kwargs, inputs, result)
        return result

    def _safely(self, observe: Callable[..., object], *arguments: object) -> None:
        """Watching must not change what the student's code does."""
        try:
            observe(*arguments)
        except Exception:
            self.is_confused = True

    def _hook(self, observe: Callable[..., object]) -> Callable[..., None]:
        def hook(*arguments: object) -> None:
            if not self.is_confused:
                with torch._C.DisableTorchFunction():
                    self._safely(observe, *arguments)

        return hook

    def _note_made(self, made: object) -> None:
        if made is not None and self.log.is_detailed:
            self.log.made_at[made] = self.log.line()

    def _note_optimiser(self, optimiser: Optimizer) -> None:
        if self.log.is_detailed:
            self.updates.made(optimiser)

    def _before_step(self, optimiser: Optimizer, args: Any, kwargs: Any) -> None:
        self.passes.updated(p for group in optimiser.param_groups for p in group["params"])
        if self.log.is_detailed:
            self.updates.before_step(optimiser)
        # Most of a loop's calls are torch's own arithmetic here, which can add nothing to that.
        is_torch = type(optimiser).__module__.startswith("torch.")
        has_closure = args[1:] or kwargs
        if is_torch and not has_closure and _get_current_function_mode() is self:  # type: ignore[no-untyped-call]
            self._is_aside = True
            self.__exit__(None, None, None)

    def _come_back(self) -> None:
        if self._is_aside:
            self._is_aside = False
            self.__enter__()  # type: ignore[no-untyped-call]

    def _after_step(self, optimiser: Optimizer) -> None:
        self._come_back()
        self.updates.after_step(optimiser)
        self.updates.has_updated = True

    def _note_attribute(self, func: Any, tensor: Tensor, result: object, user: FrameType) -> None:
        attribute, is_set = getattr(func.__self__, "__name__", ""), func.__name__ == "__set__"
        if is_set and attribute == "data":
            self._note_write([tensor])
        elif not self.log.is_detailed:
            return
        elif attribute == "grad" and is_set:
            self.updates.set_gradient(tensor)
        elif attribute == "grad":
            self.updates.read_gradient(tensor, user)
        elif isinstance(result, Tensor):
            self.flow.follow(attribute, (), [tensor], result)
            self.flow.note_squashing(attribute, [tensor], result, lambda: None)

    def _note_operation(
        self, name: str, args: Any, kwargs: Any, inputs: list[Tensor], result: object
    ) -> None:
        log, passes, plain = self.log, self.passes, name.strip("_")
        self._operations += 1
        log.is_detailed &= self._operations < MAX_OPERATIONS
        if name == "_set_grad_enabled":
            self.flow.no_grad_line = None if args[0] else self.flow.no_grad_line or log.line()
        is_in_place = name.endswith("_") and not name.endswith("__") and plain != "requires_grad"
        if targets := tensors(args[:1] if is_in_place or name in _WRITING else kwargs.get("out")):
            self._note_write(targets)
        passes.note_operation(plain, args, kwargs, inputs)
        if passes.keeps_samples:
            passes.note_data(inputs, result)
        self.flow.note_squashing(plain, inputs, result, passes.layer_line)
        if not log.is_detailed or any(map(is_weight, targets)):
            return
        if any(output.grad_fn for output in tensors(result)):
            self.updates.after_forward = True
        elif self.updates.is_stepping:
            return
        elif plain in _MAKING_STATE:
            self.updates.made_state()
        self.flow.follow(plain, args, inputs, result)

    def _note_write(self, targets: list[Tensor]) -> None:
        self.passes.updated(targets)
        if self.log.is_detailed:
            self.updates.wrote(targets)

    def _backward(self, func: Any, args: Any, kwargs: Any) -> Any:
        losses = tensors(args[:1])
        reached: list[Tensor] = []
        stale: list[Tensor] = []

        def look() -> None:
            self.passes.before_backward(losses)
            if self.log.is_detailed:
                reached.extend(tensors(kwargs.get("inputs")) or weights_behind(losses))
                stale.extend(w for w in reached if w.is_leaf and has_gradient(w))
                self._count(reached)

        self._safely(look)
        is_more_to_see = self.passes.has_modes or self.passes.keeps_samples
        is_done = not self.log.is_detailed and self.updates.has_updated and not is_more_to_see
        if is_done and self._may_stop:
            raise SeenEnough
        try:
            return func(*args, **kwargs)
        finally:
            if self.log.is_detailed:
                self._safely(self._note_backward, losses, reached, stale)

    def _count(self, reached: list[Tensor]) -> None:
        loop = (self.log.line(), *sorted(tuple(weight.shape) for weight in reached))
        self._ever[loop] += 1
        self._lately[loop] += 1
        patience = 1 if self.updates.has_updated else 4  # it may be accumulating gradients
        if self._ever[loop] > PASSES * patience and self._lately[loop] > PASSES_AGAIN:
            self.log.is_detailed = False

    def _note_backward(
        self, losses: list[Tensor], reached: list[Tensor], stale: list[Tensor]
    ) -> None:
        log = self.log
        reached = list(filter(is_weight, reached))
        inputs = log.numbers(weight for weight in reached if id(weight) in self.passes.inputs)
        cuts = self.flow.cuts_behind(losses, reached)
        weights, filled, in_step = (
            log.numbers(reached),
            log.numbers(stale),
            self.updates.is_stepping,
        )
        log.add(Backward(log.line(), weights, filled, cuts, inputs, log.call(), in_step))
        self.updates.after_backward(weights)


@contextmanager
def _after_construction(kind: Any, note: Callable[[Any], None]) -> Iterator[None]:
    construct = kind.__init__

    @functools.wraps(construct)
    def noting(made: Any, *arguments: object, **options: object) -> None:
        construct(made, *arguments, **options)
        note(made)

    kind.__init__ = noting
    try:
        yield
    finally:
        kind.__init__ = construct
