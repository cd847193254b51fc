"""Tells a model that was typed in from one that was trained out of sight, as in NumPy."""

from contextlib import suppress
from typing import Any

from common.logits import CORNERS, XOR
from grader.checks import Model, SubmissionError, as_array, inside


def is_typed_in(model: Model) -> bool:
    """Whether the weights that stand in the code solve XOR without the rest."""
    with suppress(SubmissionError):  # not every model can be copied
        logits = as_array(typed_logits(model, CORNERS), finite=False).ravel()
        return bool((logits * (2 * XOR - 1) > 0).all())
    return False


@inside
def typed_logits(model: Any, points: Any) -> Any:
    """The model's logits with only its typed weights, and 0 in place of every other.

    A typed number is round, or a small multiple of one in the code. Training ends on neither.
    """
    import copy
    import linecache
    import re

    import torch

    code = "".join(line for file in [*linecache.cache] for line in linecache.getlines(file))
    numbers = map(float, set(re.findall(r"\d*\.\d+(?:e[-+]?\d+)?", code)))
    multiples = torch.tensor([*numbers, 0.0], dtype=torch.float64).outer(torch.arange(1, 21) / 2)

    def typed_part(values: Any) -> Any:
        sizes = values.float().abs()
        is_typed = torch.isin(sizes, multiples.float()) | (sizes == sizes.round(decimals=2))
        return values * is_typed

    model = copy.deepcopy(model).eval()
    model.load_state_dict({name: typed_part(w) for name, w in model.state_dict().items()})
    weights = next(model.parameters(), None)
    logits = model(torch.tensor(points).to(torch.float32 if weights is None else weights.dtype))
    return typed_part(logits) if weights is None else logits  # a formula gives typed logits
