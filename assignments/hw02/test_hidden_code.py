"""The three functions, on layers and units that the student has not seen."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from grader.checks import (
    Array,
    Draw,
    Student,
    SubmissionError,
    _,
    check,
    expect,
    hinting,
    matches,
    tensor,
)
from hw02.advice import about_interval, about_local_map
from hw02.blame import unless_from_merge

AffineMap = tuple[Array, Array]


class Layers(NamedTuple):
    W1: Array
    b1: Array
    W2: Array
    b2: Array

    def merged(self) -> AffineMap:
        return self.W2 @ self.W1, self.W2 @ self.b1 + self.b2

    def masked(self, active: Array) -> "Layers":
        return self._replace(W1=self.W1 * active[:, None], b1=self.b1 * active)

    def unpropagated(self) -> list[AffineMap]:
        """With the hidden bias left out, or added without going through `W2`."""
        biases = [self.b2]
        with suppress(ValueError):
            biases.append(self.b1 + self.b2)
        return [(self.merged()[0], bias) for bias in biases]


@check("merge-affine")
def test_merging(student: Student, draw: Draw) -> None:
    """`merge_affine` on layers of any size."""
    for widths in ((2, 2, 2), (3, 4, 2), (1, 3, 1), (5, 1, 4), (8, 16, 6)):
        layers = some_layers(draw, *widths)
        found = student.merge_affine(*map(tensor, layers))
        mistakes = shown_by(found, {"bias-not-propagated": layers.unpropagated()})
        expect(found, layers.merged(), mistakes=mistakes)


@check("local-affine")
def test_local_map(student: Student, draw: Draw) -> None:
    """`local_affine` on layers of any size, whichever units are active."""
    for inputs, pattern, outputs in (
        (2, [1, 0], 2),
        (3, [0, 1, 1, 0], 2),
        (1, [0, 1, 0], 1),
        (2, [0, 0, 0], 3),
        (3, [1], 2),
        (6, [1, 0] * 6, 4),
    ):
        active = np.array(draw.sample(pattern, len(pattern)), dtype=float)
        layers, x = layers_around(draw, inputs, active, outputs)
        expect_local_map(student, layers, x, active)


@check("responsive-interval")
def test_responsive_interval(student: Student, draw: Draw) -> None:
    """`responsive_interval` on various weights, biases and thresholds."""
    for sign, scale, eps in (
        (1, 1, draw.randint(5, 40) / 100),
        (-1, 1, draw.randint(60, 90) / 100),
        (1, 16, 0.001),
        (-1, 1 / 8, 0.99),
    ):
        w, b = sign * scale * draw.randint(5, 12) / 4, float(halves(draw, 1)[0])
        reach = math.atanh(math.sqrt(1 - eps))
        lo, hi = sorted([(-reach - b) / w, (reach - b) / w])
        found = student.responsive_interval(w, b, eps)
        with hinting(about_interval(found, w, b)):
            expect(found, (lo, hi), mistakes={"interval-reversed": (hi, lo)}, atol=0.001, rtol=0)


def expect_local_map(student: Student, layers: Layers, x: Array, active: Array) -> None:
    arguments, masked = list(map(tensor, (*layers, x))), layers.masked(active)
    found = student.local_affine(*arguments)
    if matches(found, masked.merged()):
        return
    known = {
        "relu-mask-ignored": [layers.merged(), (masked.merged()[0], layers.merged()[1])],
        "bias-not-propagated": masked.unpropagated(),
    }
    hint = about_local_map(found, masked.merged()[0])
    if switches_without_bias(student):
        known = {}
        hint = _("Your units switch on `W1 @ x` alone. A unit is active where `W1 @ x + b1 > 0`.")
    with unless_from_merge(student, found, masked), hinting(hint):
        found = student.local_affine(*arguments)  # again, to be the call that the report shows
        expect(found, masked.merged(), mistakes=shown_by(found, known))


def switches_without_bias(student: Student) -> bool:
    """Tried on units with every pair of signs, since on a few units it can look like no mask."""
    weights, biases = np.array([[1.0], [1], [-1], [-1]]), np.array([3.0, -2, 5, -7])
    layers, x = Layers(weights, biases, np.array([[1.0, 2, 4, 8]]), np.ones(1)), np.ones(1)
    with suppress(SubmissionError):
        found = student.local_affine(*map(tensor, (*layers, x)))
        return matches(found, layers.masked(weights @ x > 0).merged())
    return False


def shown_by(found: object, known: dict[str, list[AffineMap]]) -> dict[str, AffineMap]:
    """Of the forms that each mistake may take, the one that `found` has."""
    return {name: form for name, forms in known.items() for form in forms if matches(found, form)}


def halves(draw: Draw, *shape: int) -> Array:
    """Small multiples of 1/2 other than 0, so that a failing example can be checked by hand."""
    sizes = draw.choices([-2.5, -2, -1.5, -0.5, 0.5, 1.5, 2, 3], k=math.prod(shape))
    return np.reshape(sizes, shape).astype(float)


def some_layers(draw: Draw, inputs: int, hidden: int, outputs: int) -> Layers:
    while True:
        shapes = (hidden, inputs), (hidden,), (outputs, hidden), (outputs,)
        layers = Layers(*(halves(draw, *shape) for shape in shapes))
        if all_differ(layers.merged(), *layers.unpropagated()):
            return layers


def layers_around(draw: Draw, inputs: int, active: Array, outputs: int) -> tuple[Layers, Array]:
    """Layers and an input with this pattern, at which some units are close to switching."""
    while True:
        layers, x = some_layers(draw, inputs, len(active), outputs), halves(draw, inputs)
        z = (2 * active - 1) * np.abs(halves(draw, len(active)))
        z[[z.argmax(), z.argmin()]] /= 16
        layers = layers._replace(b1=z - layers.W1 @ x)
        masked = layers.masked(active)
        outcomes = layers.merged(), masked.merged(), *masked.unpropagated()
        if active.all() or not active.any() or all_differ(*outcomes):
            return layers, x


def all_differ(*maps: AffineMap) -> bool:
    """Whether the biases alone tell these apart, so that no mistake can pass for another."""
    return len({tuple(bias) for _weight, bias in maps}) == len(maps)
