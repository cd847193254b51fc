"""Model inspection: the weights, outputs and gradients of any `nn.Module`."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


def is_model(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def parameters(model: Any) -> list[Any]:
    return [
        (name, value, value.grad, value.requires_grad) for name, value in model.named_parameters()
    ]


def set_parameters(model: Any, values: list[Any]) -> None:
    for parameter, value in zip(model.parameters(), values, strict=True):
        parameter.data.copy_(value)


def sharing_memory(model: Any) -> list[tuple[str, str]]:
    """Each parameter is filled with its position, so one that reads otherwise names another."""
    names = [name for name, _value in model.named_parameters()]
    own = [parameter.detach().clone() for parameter in model.parameters()]
    for position, parameter in enumerate(model.parameters()):
        parameter.data.fill_(position)
    found = [parameter.detach().unique().long().tolist() for parameter in model.parameters()]
    set_parameters(model, own)
    return [(names[at], names[to]) for at, marks in enumerate(found) for to in marks if to != at]


def dtype_name(model: Any) -> str:
    return str(_dtype(model)).removeprefix("torch.")


def outputs(model: Any, inputs: Any, values: list[Any] | None) -> Any:
    """Run the model, with `values` standing in for its parameters if they are given."""
    inputs = _fitted(inputs, model)
    if values is None:
        return _evaluate(model, inputs)
    own = [parameter.detach().clone() for parameter in model.parameters()]
    set_parameters(model, values)
    try:
        result = _evaluate(model, inputs)
        return result.clone() if hasattr(result, "clone") else result
    finally:
        set_parameters(model, own)


def order_of_use(model: Any, inputs: Any) -> list[int]:
    """The positions of the parameters, in the order in which a forward pass first uses them."""
    return _first_uses(model, [_fitted(inputs, model)])


def fill(model: Any, inputs: Sequence[Any], seed: int) -> list[Any]:
    """See `Draw.fill`. A matrix that is stored the other way round gets the transposed values."""
    import numpy
    import torch

    own = list(model.parameters())
    order = sorted(range(len(own)), key=lambda index: sorted(own[index].shape))
    if inputs:
        order = list(dict.fromkeys([*_first_uses(model, inputs), *order]))
    for position, index in enumerate(order):
        parameter = own[index]
        sizes = [size for size in parameter.shape if size != 1]
        is_turned = len(sizes) == 2 and sizes[0] > sizes[1]
        sizes = sizes[::-1] if is_turned else sizes
        generator = numpy.random.default_rng([seed, position if inputs else 0, *sizes])
        values = generator.normal(0, max(math.prod(sizes[1:]), 4) ** -0.5, sizes)
        parameter.data.copy_(torch.tensor(values.T if is_turned else values).reshape_as(parameter))
    return [own[index] for index in order]


def _first_uses(model: Any, inputs: Sequence[Any]) -> list[int]:
    import torch

    positions = {id(parameter): index for index, parameter in enumerate(model.parameters())}
    used: dict[int, None] = {}

    class Recorder(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, func: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            result = func(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor):  # reading a shape or a dtype is not a use
                for argument in (*args, *(kwargs or {}).values()):
                    if id(argument) in positions:
                        used.setdefault(positions[id(argument)])
            return result

    with Recorder():
        _evaluate(model, *inputs)
    return list(used)


def _fitted(inputs: Any, model: Any) -> Any:
    """In the model's own dtype, unless they are the ids that an embedding looks up."""
    import torch

    looks_up = any(isinstance(module, torch.nn.Embedding) for module in model.modules())
    return inputs if looks_up and not inputs.is_floating_point() else inputs.to(_dtype(model))


def _dtype(model: Any) -> Any:
    import torch

    dtypes = (value.dtype for value in model.parameters() if value.is_floating_point())
    return next(dtypes, torch.get_default_dtype())


def _evaluate(model: Any, *inputs: Any) -> Any:
    import torch

    training = [module for module in model.modules() if module.training]
    for module in training:
        vars(module)["training"] = False
    try:
        with suppress(RuntimeError), torch.no_grad():
            return model(*inputs)
        with torch.enable_grad():  # `retain_grad` and hooks in `forward` need a graph
            return model(*inputs)
    finally:
        for module in training:
            vars(module)["training"] = True
