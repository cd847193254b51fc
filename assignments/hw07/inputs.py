"""Finds which points a model was given while `fit` made it."""

from typing import Any

from grader.checks import inside


@inside
def fit_and_look(fit: Any) -> Any:
    """The model, what it or its first layer was run on, the corners, and its widths.

    A model may rescale its input. If its layers were trained apart from it, the corners are given
    in every form that they take inside it.
    """
    from collections import defaultdict
    from contextlib import suppress

    import torch

    seen: dict[Any, list[Any]] = defaultdict(list)
    corners = [torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])]

    def note(module: object, inputs: tuple[object, ...]) -> None:
        with torch._C.DisableTorchFunction():
            for x in inputs if torch.is_grad_enabled() else ():
                if isinstance(x, torch.Tensor) and x.shape[-1:] == (2,) and not x.requires_grad:
                    seen[module].append(x.reshape(-1, 2)[:100].clone())

    class NoteCorners(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = func(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and result.shape == (4, 2):
                corners.append(result.detach().float())
            return result

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        model = fit()
    if not isinstance(model, torch.nn.Module):
        return model, [], [], []
    layers = [module for module in model.modules() if not [*module.children()]]
    first = next((module for module in seen if module in layers), model)
    batches = seen[model]
    if len(batches) < max(len(seen[first]), 10):
        batches = batches + seen[first]
        with suppress(Exception), NoteCorners():  # a model that cannot run is told so later
            model.eval()(corners[0].to(next(model.parameters()).dtype, copy=True))
    points = torch.unique(torch.cat([torch.zeros(0, 2), *batches]), dim=0)[:5000]
    widths = [size for weights in model.parameters() for size in weights.shape]
    return model, points, torch.cat(corners), widths
