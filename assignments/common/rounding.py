"""Shows how far rounding alone can move a student's run, whatever its model and optimiser."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from common.logits import same_logits
from grader.checks import Array, Handle, Model, as_model, inside

# Errors in each layer's output, in units of its last binary digit. Rounding errs in every sum and
# every update too, so they are generous. A run that ignores the first two is stable.
NUDGES = (100, 60, 30, 20, 10, 5)
REACH = 3  # a few nudges seldom find the worst case, so allow this many times what they did


def trained(train: Handle, *arguments: object, nudge: int = 0) -> Model:
    """`train(*arguments)`. With a `nudge`, as another machine's rounding might leave it."""
    return as_model(_with_nudges(train)(nudge, *arguments) if nudge else train(*arguments))


def nudges(logits_after: Callable[[int], Array]) -> Iterator[int]:
    """0, then the nudges worth trying on this run. `logits_after` should remember its results."""
    first = (0, *NUDGES[:2])
    yield from first
    if not all(same_logits(logits_after(0), logits_after(nudge)) for nudge in first):
        yield from NUDGES[2:]


@inside
def _with_nudges(train: Any) -> Any:
    import torch

    def nudged(size: int, *arguments: object) -> object:
        generator = torch.Generator().manual_seed(size)  # the student's own must not move

        def nudge(_layer: object, _inputs: object, output: object) -> Any:
            if not (isinstance(output, torch.Tensor) and output.is_floating_point()):
                return output
            unit = torch.finfo(torch.promote_types(output.dtype, torch.float32)).eps
            noise = torch.randn(output.shape, generator=generator, dtype=output.dtype)
            return output * (1 + size * unit * noise)

        with torch.nn.modules.module.register_module_forward_hook(nudge):
            return train(*arguments)

    return nudged
