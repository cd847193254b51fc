"""Judges a classifier by its logits: the loss, the accuracy, and whether it has learnt XOR."""

from __future__ import annotations

import numpy as np

from grader.checks import Array, Handle, _, fail, show
from grader.checks.networks import Mlp, expect_architecture

CORNERS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
XOR = np.array([0.0, 1.0, 1.0, 0.0])
SOLVED = 0.02
GUESSING = 1  # logits this near 0 decide little
NO_SIGMOID = _(
    "Put no sigmoid after the last layer, and train with "
    "`binary_cross_entropy_with_logits`, which applies one itself."
)


def cross_entropy(logits: Array, labels: Array) -> float:
    """The mean binary cross-entropy. It does not overflow, however large the logits are."""
    return float(np.logaddexp(0, np.where(labels, -logits, logits)).mean())


def accuracy(logits: Array, labels: Array) -> float:
    """A logit of 0 or more predicts 1."""
    return float(((logits >= 0) == labels).mean())


def look_like_probabilities(at_corners: Array) -> bool:
    """Whether a model has learnt to return XOR's labels, where logits were wanted."""
    return bool(np.abs(at_corners - XOR).max() < 0.2)


def as_logits(probabilities: Array) -> Array:
    """Undo a sigmoid. 0 and 1 become -100 and 100, where PyTorch's own loss cuts them off."""
    p = probabilities.clip(0, 1)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(p) - np.log1p(-p)).clip(-100, 100)


def expect_fits_xor(logits: Array, at: Handle) -> None:
    """`logits` are a model's at `CORNERS`. The loss decides: rounding noise can lift accuracy."""
    if (loss := cross_entropy(logits, XOR)) < SOLVED:
        return
    if look_like_probabilities(logits):
        message = _(
            "The model's outputs on the four XOR points are like probabilities, not logits."
        )
        hint = _(
            "For label 0, a logit should be well below 0. Print the model, and look at the loss: "
            "logits come from a last affine layer with nothing after it, trained with "
            "`binary_cross_entropy_with_logits`."
        )
        fail(message, at=at, hint=hint)
    if abs(logits).max() < GUESSING:
        hint = _(
            "Guessing gives a loss of 0.69, so the model has learnt little. Print the loss at each "
            "step, to see how many are made. If it never moves, check that `backward()` and "
            "`step()` are both inside the loop, and that the optimiser holds this model's "
            "parameters. If it settles at 0.69, print each layer's outputs on the four points."
        )
    elif cross_entropy(-logits, XOR) < SOLVED:
        hint = _(
            "It has all four labels the wrong way round. Print the loss as you train, which should "
            "fall, and the labels, which should be 1 where the inputs differ."
        )
    elif loss > np.log(2):
        hint = _(
            "That is worse than guessing: the model predicts the labels `{labels}`, and XOR's are "
            "`[0, 1, 1, 0]`. Print the loss as you train. If it falls, compare your points and "
            "labels with XOR's, row by row, and check that you return the model that you trained. "
            "If it rises, check that each step subtracts the gradient, at a rate that is not too "
            "large.",
            labels=show([int(logit >= 0) for logit in logits]),
        )
    else:
        hint = _(
            "Print the loss as you train. If it does not end at this figure, compare your points, "
            "labels and loss with the handout's. If it does, see whether it is stuck or still "
            "falling. If it jumps about, try a lower rate, and take out anything random, such as "
            "dropout."
        )
    message = _(
        "The model's loss on the four XOR points is {loss}, but should be under {limit}. Its "
        "logits for (0, 0), (0, 1), (1, 0) and (1, 1) are `{logits}`.",
        loss=f"{loss:.4g}",
        limit=SOLVED,
        logits=show(logits.round(2)),
    )
    fail(message, at=at, hint=hint)


def expect_logit_network(
    mlp: Mlp, widths: list[int], activation: str, at: Handle, if_affine: str | None = None
) -> None:
    """For a task that leaves the biases to the student. `if_affine` is a mistake."""
    if mlp.output_activation == "sigmoid":
        message = _("The model ends in a `sigmoid`, so it returns probabilities, not logits.")
        fail(message, at=at, hint=NO_SIGMOID)
    mistakes = {"none": if_affine} if if_affine else None
    expect_architecture(mlp, widths, activation, at, mistakes, needs_biases=False)


def same_logits(first: Array, second: Array) -> bool:
    """Whether two runs gave the same model, up to rounding."""
    return np.allclose(first, second, rtol=1e-4, atol=1e-4, equal_nan=True)
