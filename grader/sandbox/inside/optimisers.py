"""Takes out of torch's optimisers what serves only the compiler and the profiler.

The compiler is switched off here, yet the first optimiser would import it, which takes as long as
torch does. Wrappers that are not recognised stay, and only cost that time.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any


def fit(torch: Any) -> None:
    base = torch.optim.Optimizer
    kinds = [kind for kind in vars(torch.optim).values() if isinstance(kind, type)]
    for kind in kinds:
        for name, method in list(vars(kind).items()) if issubclass(kind, base) else ():
            wrapper = getattr(getattr(method, "__code__", None), "co_qualname", "")
            if wrapper == "_disable_dynamo.<locals>.inner":
                setattr(kind, name, method.__wrapped__)
            elif wrapper == "_use_grad_for_differentiable.<locals>._use_grad":
                setattr(kind, name, _in_its_grad_mode(torch, method.__wrapped__))
    label = torch.autograd.profiler.record_function

    def label_if_profiled(name: str, args: str | None = None) -> Any:
        """An optimiser labels its steps for the profiler, which is an eighth of a small step."""
        is_unread = name.startswith("Optimizer.") and not torch.autograd._profiler_enabled()
        return nullcontext() if is_unread else label(name, args)

    torch.autograd.profiler.record_function = label_if_profiled


def _in_its_grad_mode(torch: Any, step: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(step)
    def in_mode(optimiser: Any, /, *arguments: object, **options: object) -> Any:
        with torch.set_grad_enabled(optimiser.defaults["differentiable"]):
            return step(optimiser, *arguments, **options)

    return in_mode
