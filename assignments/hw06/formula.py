"""Slips in copying the handout's formula for the gradient."""

from typing import Any

import numpy as np

from grader.checks import Array, Text, _, matches
from grader.checks.networks import Mlp, pre_activations, sigmoid


def wrong_factor(found: dict[str, Any], mlp: Mlp, x: Array, y: Array) -> Text | None:
    """Advice for gradients that were worked out from the handout's formula, with one slip."""
    z, w2 = pre_activations(mlp, x), mlp.layers[1].weight
    error, h = sigmoid(mlp(x)).reshape(-1, 1) - y.reshape(-1, 1), np.tanh(z)

    def is_found(shares: Array) -> bool:
        return matches(found, {"grad_weight": shares.T @ x / len(x)})

    if is_found(error * w2 * (1 - h**2)):
        return None
    without = {"1 - h[j]²": error * w2}
    if np.ptp(w2):  # where all are 0.5, two calls of `backward` would give the same figures
        without["w2[j]"] = error * (1 - h**2)
    for factor, shares in without.items():
        if is_found(shares):
            return _("Your gradients lack the factor `{factor}` of the formula.", factor=factor)
    if is_found(error * 0.5 * (1 - h**2)):
        return _("Your gradients take every `w2[j]` to be 0.5. Read it from `model`.")
    slopes = {
        "1 - h[j]": 1 - h,
        "(1 - h[j])²": (1 - h) ** 2,
        "1 - z[j]²": 1 - z**2,
        "h[j] * (1 - h[j])": h * (1 - h),
    }
    for written, slope in slopes.items():
        if is_found(error * w2 * slope):
            return _("Your gradients have `{found}` in place of `1 - h[j]²`.", found=written)
    return None
