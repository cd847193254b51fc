"""Model inspection: the weights, outputs and gradients of any `nn.Module`."""

from __future__ import annotations

import sys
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


def dtype_name(model: Any) -> str:
    return str(_dtype(model)).removeprefix("torch.")


def outputs(model: Any, inputs: Any, values: list[Any] | None) -> Any:
    """Run the model, with `values` standing in for its parameters if they are given."""
    inputs = inputs.to(_dtype(model))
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

    inputs = inputs.to(_dtype(model))
    with Recorder():
        _evaluate(model, inputs)
    return list(used)


def _dtype(model: Any) -> Any:
    import torch

    dtypes = (value.dtype for value in model.parameters() if value.is_floating_point())
    return next(dtypes, torch.get_default_dtype())


def _evaluate(model: Any, inputs: Any) -> Any:
    import torch

    training = [module for module in model.modules() if module.training]
    for module in training:
        vars(module)["training"] = False
    try:
        with suppress(RuntimeError), torch.no_grad():
            return model(inputs)
        with torch.enable_grad():  # `retain_grad` and hooks in `forward` need a graph
            return model(inputs)
    finally:
        for module in training:
            vars(module)["training"] = True
