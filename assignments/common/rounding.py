"""Shows how far rounding alone can move a student's run, whatever its model and optimiser."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from common.logits import same_logits
from grader.checks import Array, Handle, Model, as_model, inside

# Errors in the starting weights, in units of float32's last digit. A whole run's rounding comes to
# a few. They go in pairs, so that one of the two takes a sample across any kink that it is near.
NUDGES = (10, -10, 30, -30, 20, -20, 5, -5)
REACH = 3  # a few nudges seldom find the worst case, so allow this many times what they did


def trained(train: Handle, *arguments: object, nudge: int = 0) -> Model:
    """`train(*arguments)`. With a `nudge`, as another machine's rounding might leave it."""
    return as_model(_with_nudges(train)(nudge, *arguments) if nudge else train(*arguments))


def nudges(logits_after: Callable[[int], Array]) -> Iterator[int]:
    """0, then the nudges worth trying on this run. `logits_after` should remember its results."""
    first = (0, *NUDGES[:4])
    yield from first
    if not all(same_logits(logits_after(0), logits_after(nudge)) for nudge in first):
        yield from NUDGES[4:]


@inside
def _with_nudges(train: Any) -> Any:
    from collections import Counter

    import torch

    def nudged(size: int, *arguments: object) -> object:
        generator = torch.Generator().manual_seed(abs(size))  # the student's own must not move
        calls: Counter[object] = Counter()

        def error(like: Any) -> Any:
            return 1 + size * 2**-23 * torch.randn(like.shape, generator=generator).to(like.dtype)

        def nudge_weights(layer: Any, _inputs: object) -> None:
            if calls[layer]:
                calls[layer] += 1
                return
            for weight in layer.parameters(recurse=False):
                if not torch.nn.parameter.is_lazy(weight):
                    weight.data.mul_(error(weight))
                    calls[layer] = 1

        class NudgeProducts(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, func: Any, _: Any, args: Any = (), kw: Any = None) -> Any:
                result = func(*args, **(kw or {}))
                name = getattr(func, "__name__", "").strip("_")
                is_product = name in ("linear", "matmul", "mm", "addmm", "einsum")
                return result * error(result) if is_product else result

        with torch.nn.modules.module.register_module_forward_pre_hook(nudge_weights):
            model = train(*arguments)
        if max(calls.values(), default=0) > 5:
            return model
        with NudgeProducts():  # slower, for training that calls no layer
            return train(*arguments)

    return nudged
