"""Full-batch training of networks with one hidden layer and one output, in NumPy.

Runs are trained side by side, so ten of them take little longer than one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grader.checks import Array
from grader.checks.networks.mlp import ACTIVATIONS, Layer, Mlp, sigmoid

# Each activation's slope, from its output.
SLOPES: dict[str, Callable[[Array], Array | float]] = {
    "none": lambda h: 1.0,
    "relu": lambda h: (h > 0).astype(h.dtype),
    "tanh": lambda h: 1 - h * h,
    "sigmoid": lambda h: h * (1 - h),
    "leaky_relu": lambda h: np.where(h > 0, 1, 0.01).astype(h.dtype),
}


@dataclass(frozen=True)
class Recipe:
    """How to train. The fields that have defaults describe the known ways to get it wrong."""

    x: Array  # [B, inputs]
    y: Array  # [B]
    loss: Literal["bce", "mse"]  # binary cross-entropy on logits, or squared error
    optimiser: Literal["adam", "sgd"]
    rate: float
    summed: bool = False  # over the batch, in place of the mean
    squashed: bool = False  # the output goes through a sigmoid on its way to the loss
    accumulates: bool = False  # gradients are never cleared
    decay: float = 0  # of the weights, as in AdamW
    late: bool = False  # each loss is recorded after its update


@dataclass(frozen=True)
class Run:
    """What training did: the weights at either end, and figures taken before each update."""

    start: Mlp
    end: Mlp
    steps: int
    records: Mapping[str, Array]

    @property
    def losses(self) -> Array:
        return self.records["loss"]


@dataclass(frozen=True)
class Replay(Run):
    """Its records are `loss`, and the hidden layer's `active_fraction` and `grad_norm`."""

    first_gradient: Mlp


def replay(start: Mlp, recipe: Recipe, steps: int) -> Replay:
    return replay_all([start], recipe, steps)[0]


def replay_all(
    starts: Sequence[Mlp], recipe: Recipe, steps: int, dtype: DTypeLike = np.float64
) -> list[Replay]:
    """Train from each start, for one step or more. Their widths may differ."""
    if len({(start.activation, start.output_activation) for start in starts}) != 1:
        return [replay_all([start], recipe, steps, dtype)[0] for start in starts]
    activation, last = starts[0].activation, starts[0].output_activation
    runs, width, inputs = len(starts), max(s.widths[1] for s in starts), recipe.x.shape[1]

    # One row of `weights` is a run. Narrow ones are padded with units that never learn.
    places = [_places(start, width) for start in starts]
    weights, learns, gradient = np.zeros((3, runs, width * (inputs + 2) + 1), dtype)
    for run, start in enumerate(starts):
        weights[run, places[run]], learns[run, places[run]] = start.flat, 1
    hidden, output, bias = _layers(weights, width)
    d_hidden, d_output, d_bias = _layers(gradient, width)
    x = np.column_stack([recipe.x, np.ones(len(recipe.x))]).astype(dtype)
    slope_of_loss = _slope_of_loss(recipe, dtype)
    update = _adam(weights, recipe.rate) if recipe.optimiser == "adam" else _sgd(recipe.rate)

    z = np.empty((steps, runs, width, len(x)), dtype)
    outputs = np.empty((steps, runs, 1, len(x)), dtype)
    gradients = np.empty((steps, *weights.shape), dtype)
    for step in range(steps):
        h = ACTIVATIONS[activation](np.matmul(hidden, x.T, out=z[step]))
        outputs[step] = out = ACTIVATIONS[last](output @ h + bias)
        d_out = slope_of_loss(out) * SLOPES[last](out)
        d_bias[:] = d_out.sum(2, keepdims=True)
        d_output[:] = d_out @ h.mT
        d_hidden[:] = (output.mT * d_out * SLOPES[activation](h)) @ x
        np.multiply(gradient, learns, out=gradients[step])
        if recipe.accumulates and step:
            gradients[step] += gradients[step - 1]
        if recipe.decay:
            weights *= 1 - recipe.rate * recipe.decay
        weights -= update(gradients[step], step + 1)

    losses = _loss(outputs[:, :, 0].astype(np.float64), recipe)
    if recipe.late:
        last_outputs = ACTIVATIONS[last](output @ ACTIVATIONS[activation](hidden @ x.T) + bias)
        losses = np.vstack([losses[1:], _loss(last_outputs[:, 0].astype(np.float64), recipe)])
    active = (z > 0).sum((2, 3)) / len(x)
    norms = np.linalg.norm(gradients[:, :, : width * (inputs + 1)].astype(np.float64), axis=2)
    return [
        Replay(
            start,
            start.with_flat(weights[run, places[run]].astype(np.float64)),
            steps,
            {
                "loss": losses[:, run],
                "active_fraction": active[:, run] / start.widths[1],
                "grad_norm": norms[:, run],
            },
            start.with_flat(gradients[0, run, places[run]].astype(np.float64)),
        )
        for run, start in enumerate(starts)
    ]


def replay_nudged(starts: Sequence[Mlp], recipe: Recipe, steps: int, count: int) -> list[Replay]:
    """`count` runs for each start, as other machines might make them: in float32, and nudged.

    Rounding errs at every step and a nudge only once, so nudges go up to ten times 1e-7.
    """
    rng = np.random.default_rng(0)
    nudges = [nudged(start, rng, size) for start in starts for size in np.logspace(-7, -6, count)]
    return replay_all(nudges, recipe, steps, np.float32)


def nudged(start: Mlp, rng: np.random.Generator, size: float = 1e-7) -> Mlp:
    flat = start.flat
    return start.with_flat(flat + size * rng.choice([-1, 1], flat.size) * np.maximum(1, abs(flat)))


def loss_of(mlp: Mlp, recipe: Recipe) -> float:
    return float(_loss(mlp(recipe.x).ravel(), recipe))


def probabilities_of(mlp: Mlp, x: Array) -> list[list[float]]:
    """For each sample. If the model returns probabilities, they may have been squashed again."""
    outputs = mlp(x).ravel()
    readings = [sigmoid(outputs), *[outputs] * (mlp.output_activation == "sigmoid")]
    return [list(each) for each in zip(*readings, strict=True)]


def _loss(outputs: Array, recipe: Recipe) -> Array:
    """The last axis of `outputs` is the batch."""
    out, y = sigmoid(outputs) if recipe.squashed else outputs, recipe.y
    each: Array = np.logaddexp(0, out) - out * y if recipe.loss == "bce" else (out - y) ** 2
    return np.asarray(each.sum(-1) if recipe.summed else each.mean(-1))


def _slope_of_loss(recipe: Recipe, dtype: DTypeLike) -> Callable[[Array], Array]:
    y: Array = np.asarray(recipe.y, dtype)
    share = 1 if recipe.summed else 1 / len(y)

    def slope(out: Array) -> Array:
        return share * (sigmoid(out) - y) if recipe.loss == "bce" else 2 * share * (out - y)

    def squashed_slope(out: Array) -> Array:
        p = sigmoid(out)
        return slope(p) * p * (1 - p)

    return squashed_slope if recipe.squashed else slope


def _sgd(rate: float) -> Callable[[Array, int], Array]:
    return lambda gradient, step: rate * gradient


def _adam(weights: Array, rate: float) -> Callable[[Array, int], Array]:
    """With PyTorch's defaults."""
    mean, square = np.zeros_like(weights), np.zeros_like(weights)

    def update(gradient: Array, step: int) -> Array:
        nonlocal mean, square
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient * gradient - square)
        return rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)

    return update


def _layers(rows: Array, width: int) -> tuple[Array, Array, Array]:
    """Views of each row: the hidden weights with their biases, the output weights, their bias."""
    split = rows.shape[1] - width - 1
    hidden = rows[:, :split].reshape(len(rows), width, -1)
    return hidden, rows[:, None, split:-1], rows[:, None, -1:]


def _places(start: Mlp, width: int) -> NDArray[np.intp]:
    """Where each entry of `start.flat` goes in a row that is padded to `width`."""
    inputs, units, _one = start.widths
    positions = np.arange(width * (inputs + 2) + 1, dtype=np.float64)
    hidden, output, bias = (part[0] for part in _layers(positions[None], width))
    first, second = start.layers
    layers = [
        Layer(hidden[:units, :-1], None if first.bias is None else hidden[:units, -1]),
        Layer(output[:, :units], None if second.bias is None else bias),
    ]
    return Mlp(layers, start.activation).flat.astype(np.intp)
