"""Compares what `probe` finds with what it should, and looks for a slip in the formula."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from common.logits import cross_entropy
from grader.checks import Array, Student, SubmissionError, Text, _, expect, listed, matches
from grader.checks.networks import Mlp, Network, pre_activations, sigmoid
from hw06 import task

# On one sample, or with equal output weights, several slips give the same figures. Here none do.
WEIGHTS = np.array([3, -8, 6, 2, -5, 4, 9, 7, 1, -3, 2, -1, 7, -4, 9, -6, 2]) / 10
X = np.array([[0.5, -1], [1.5, 0.3], [-0.7, 0.9], [-1.2, -0.4], [0.2, 1.1]])
Y = np.array([1.0, 0, 0, 1, 1])
UNBIASED = _("Your outputs leave out the hidden biases, which are 0 only in a new model.")
SUMMED = _("That is the sum over the samples. The loss is their mean, and so are its gradients.")


def expect_probed(
    student: Student,
    network: Network,
    batch: tuple[Array, Array],
    found: dict[str, Any],
    right: dict[str, Any],
    setting: Text,
    mistakes: Mapping[str, object] | None = None,
    atol: float | None = None,
) -> None:
    """`setting` says what was done to the model, which the call that is shown does not."""
    wrong = [key for key in right if not matches(found, {key: right[key]}, atol=atol)]
    if not wrong:
        return
    more = None
    if sound := [f"`{key}`" for key in right if key not in wrong]:
        more = _("Right in this call: {keys}.", keys=listed(sound))
    with suppress(SubmissionError):
        more = slip_in(student, wrong[0]) or more
    with suppress(SubmissionError):
        task.probe(student, network, *batch)  # the report shows the last call
    hint = _("{first} {second}", first=setting, second=more) if more else setting
    expect(found, right, mistakes=mistakes, hint=hint, atol=atol)


def slip_in(student: Student, key: str) -> Text | None:
    """Advice on a slip that gives this entry of the result, on a new model and five samples."""
    network = task.build_to_use(student)
    if not (mlp := network.load_example(WEIGHTS, "tanh")):
        return None
    found = task.probe(student, network, X, Y)[key]
    if key == "hidden":
        return UNBIASED if matches(found, np.tanh(X @ mlp.layers[0].weight.T)) else None
    if key == "loss":
        return SUMMED if matches(found, len(X) * cross_entropy(mlp(X).ravel(), Y)) else None
    if matches(found, mlp.layers[0].weight if key == "grad_weight" else mlp.layers[0].bias):
        return _("`{key}` holds the parameter itself. Its gradient is in `.grad`.", key=key)
    inputs = X if key == "grad_weight" else np.ones(len(X))
    for shares, advice in formulas(mlp):
        if matches(found, shares.T @ inputs / len(X)):
            return advice
        if matches(found, shares.T @ inputs):
            return advice or SUMMED
    return None


def formulas(mlp: Mlp) -> list[tuple[Array, Text | None]]:
    """Each sample's share of the gradient: by the handout's formula, and then with each slip."""
    z, w2 = pre_activations(mlp, X), mlp.layers[1].weight
    error, h = sigmoid(mlp(X)).reshape(-1, 1) - Y.reshape(-1, 1), np.tanh(z)
    without = {"1 - h[j]²": error * w2, "w2[j]": error * (1 - h**2)}
    slopes = {
        "1 - h[j]": 1 - h,
        "(1 - h[j])²": (1 - h) ** 2,
        "1 - z[j]²": 1 - z**2,
        "h[j] * (1 - h[j])": h * (1 - h),
    }
    found: list[tuple[Array, Text | None]] = [(error * w2 * (1 - h**2), None)]
    for factor, shares in without.items():
        advice = _("Your gradients lack the factor `{factor}` of the formula.", factor=factor)
        found.append((shares, advice))
    for written, slope in slopes.items():
        advice = _("Your gradients have `{found}` in place of `1 - h[j]²`.", found=written)
        found.append((error * w2 * slope, advice))
    advice = _("Your gradients take every `w2[j]` to be 0.5. Read it from `model`.")
    return [*found, (error * 0.5 * (1 - h**2), advice)]
