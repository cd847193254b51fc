"""A layer and a two-layer network on plain lists, and random inputs for them."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.checks import Draw

Vector = list[float]
Matrix = list[Vector]
Layer = Callable[..., Vector]

# Rounding leaves drawn quarters as they are, so it takes numbers like these to show it.
FINE_X = [1 / 3, 2 / 7]
FINE: dict[str, Any] = {
    "W1": [[2 / 3, 1 / 7], [-1 / 9, -3 / 7]],
    "b1": [1 / 11, -1 / 13],
    "W2": [[4 / 7, 1 / 3]],
    "b2": [1 / 17],
}


def dense(x: Vector, weights: Matrix, bias: Vector, relu: bool = False) -> Vector:
    """Lists of different lengths are cut to fit, which is what `zip-truncates` looks like."""
    z = [
        sum(w * value for w, value in zip(row, x, strict=False)) + b
        for row, b in zip(weights, bias, strict=False)
    ]
    return [max(value, 0.0) for value in z] if relu else z


def forward(
    x: Sequence[float], params: dict[str, Any], relu: bool, layer: Layer = dense
) -> tuple[float, dict[str, object]]:
    z = layer(x, params["W1"], params["b1"], relu=False)
    h = layer(x, params["W1"], params["b1"], relu=relu)
    prediction = layer(h, params["W2"], params["b2"], relu=False)[0]
    return prediction, {"x": x, "z": z, "h": h, "prediction": prediction}


def draw_vector(draw: Draw, size: int) -> Vector:
    """Quarters, which are exact in any precision and easy to follow by hand. None is 0."""
    return [draw.choice((-1, 1)) * draw.randint(1, 12) / 4 for _ in range(size)]


def draw_layer(draw: Draw, x: Vector, units: int, first_sign: int = -1) -> tuple[Matrix, Vector]:
    """Weights and a bias whose outputs at `x` alternate in sign, so that ReLU always matters."""
    weights: Matrix = []
    bias: Vector = []
    while len(bias) < units:
        *row, b = draw_vector(draw, len(x) + 1)
        if dense(x, [row], [b])[0] * first_sign * (-1) ** len(bias) > 0:
            weights.append(row)
            bias.append(b)
    return weights, bias
