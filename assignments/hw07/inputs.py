"""Finds which points a model was given while `fit` made it."""

from typing import Any

from grader.checks import inside


@inside
def fit_and_look(fit: Any) -> Any:
    """The model, the points that it or its weights were run on, the corners, the widths of its
    weights, and whether it was run often enough to have been trained.

    A model may rescale its input. If its layers were trained apart from it, the corners are given
    in every form that they take inside it.
    """
    from collections import defaultdict
    from contextlib import suppress

    import torch

    seen: dict[Any, list[Any]] = defaultdict(list)
    corners = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    forms = [corners]
    products = ("linear", "matmul", "mm", "addmm", "einsum")

    def note(module: object, inputs: tuple[object, ...]) -> None:
        with torch._C.DisableTorchFunction():
            for x in inputs if torch.is_grad_enabled() else ():
                if isinstance(x, torch.Tensor) and x.shape[-1:] == (2,) and not x.requires_grad:
                    seen[module].append(x.reshape(-1, 2)[:100].clone())

    def distinct(batches: list[Any]) -> Any:
        return torch.unique(torch.cat([torch.zeros(0, 2), *batches]), dim=0)[:5000]

    class NoteProducts(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            if getattr(func, "__name__", "").strip("_") in products:
                note("by hand", args[: 1 if func.__name__ == "linear" else None])
            return func(*args, **(kwargs or {}))

    class NoteCorners(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = func(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and result.shape == (4, 2):
                forms.append(result.detach().float())
            return result

    with torch.nn.modules.module.register_module_forward_pre_hook(note), NoteProducts():
        model = fit()
    if not isinstance(model, torch.nn.Module):
        return model, [], [], [], False
    layers = [module for module in model.modules() if not [*module.children()]]
    first = next((module for module in seen if module in layers), model)
    batches = seen[model]
    is_bypassed = len(batches) < max(len(seen[first]), 10)
    if is_bypassed:
        batches = batches + seen[first]
    by_hand = distinct(seen["by hand"]).float()
    with suppress(Exception), NoteCorners():  # a model that cannot run is told so later
        model.eval()(corners.to(next(model.parameters()).dtype, copy=True))
    if len(by_hand) <= len(corners):  # four points are the corners, however they were rescaled
        forms += [] if batches else [by_hand]
    else:
        gaps = (by_hand[:, None] - torch.cat(forms)).abs().amax(2)
        batches = [*batches, by_hand[gaps.amin(1) > 1e-4]]
    widths = [size for weights in model.parameters() for size in weights.shape]
    is_busy = any(len(passes) >= 10 for passes in seen.values())
    given = torch.cat(forms) if is_bypassed else corners
    return model, distinct(batches), given, widths, is_busy
