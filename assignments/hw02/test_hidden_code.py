"""The three functions, on layers and units that the student has not seen."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.checks import (
    Array,
    Draw,
    Student,
    SubmissionError,
    Text,
    _,
    check,
    expect,
    hinting,
    matches,
    tensor,
)
from hw02.advice import about_interval, about_local_map, about_merged_map
from hw02.blame import unless_from_merge

AffineMap = tuple[Array, Array]


class Layers(NamedTuple):
    W1: Array
    b1: Array
    W2: Array
    b2: Array

    def merged(self) -> AffineMap:
        return self.W2 @ self.W1, self.W2 @ self.b1 + self.b2

    def masked(self, active: NDArray[np.float64 | np.bool_]) -> "Layers":
        return self._replace(W1=self.W1 * active[:, None], b1=self.b1 * active)

    def unpropagated(self) -> list[AffineMap]:
        """With the hidden bias left out, or added without going through `W2`."""
        biases = [self.b2]
        with suppress(ValueError):
            biases.append(self.b1 + self.b2)
        return [(self.merged()[0], bias) for bias in biases]


class Slip(NamedTuple):
    result: AffineMap
    mistake: str | None = None
    hint: Text | None = None


# Units with every pair of signs for `W1 @ x` and `z` at x = 1. Each has an output to itself.
PROBE = Layers(
    np.array([[1.0], [1], [-1], [-1]]), np.array([3.0, -2, 5, -7]), 2 * np.eye(4), np.ones(4)
)
# Rounding leaves products of halves as they are, so it takes numbers like these to show it.
FINE = Layers(np.array([[1 / 3], [-2 / 7]]), np.array([1, -2]) / 11, np.eye(2) / 3, np.ones(2) / 7)
IDLE_BIASES = _("Your `A` leaves the inactive units out, but your `c` still counts their biases.")
NO_BIAS = _("Your units switch on `W1 @ x` alone. A unit is active where `W1 @ x + b1 > 0`.")


@check("merge-affine")
def test_merging(student: Student, draw: Draw) -> None:
    """`merge_affine` on layers of any size."""
    sizes = (2, 2, 2), (3, 4, 2), (1, 3, 1), (5, 1, 4), (8, 16, 6)
    for layers in (*(some_layers(draw, *widths) for widths in sizes), FINE):
        found = student.merge_affine(*map(tensor, layers))
        shown = [result for result in layers.unpropagated() if matches(found, result)]
        mistakes = {"bias-not-propagated": shown[0]} if shown else {}
        with hinting(about_merged_map(found, layers.merged()[0])):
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
    expect_local_map(student, FINE, np.ones(1), np.array([1.0, 0.0]))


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
        hint, mistakes = about_interval(found, lo, hi, w), {"interval-reversed": (hi, lo)}
        expect(found, (lo, hi), mistakes=mistakes, hint=hint, atol=0.001, rtol=0)


def expect_local_map(student: Student, layers: Layers, x: Array, active: Array) -> None:
    arguments, masked = list(map(tensor, (*layers, x))), layers.masked(active)
    found, right = student.local_affine(*arguments), masked.merged()
    if matches(found, right):
        return
    hint = about_local_map(found, right[0], layers.W1 @ x + layers.b1)
    slip = slip_shown(student, found, layers, x) or Slip(right, hint=hint)
    mistakes = {slip.mistake: slip.result} if slip.mistake else {}
    with unless_from_merge(student, found, masked):
        found = student.local_affine(*arguments)  # again, to be the call that the report shows
        expect(found, right, mistakes=mistakes, hint=slip.hint)


def slip_shown(student: Student, found: object, layers: Layers, x: Array) -> Slip | None:
    """One that explains the probe too, since on a few units one slip can pass for another."""
    with suppress(SubmissionError):
        probed = student.local_affine(*map(tensor, (*PROBE, np.ones(1))))
        for here, there in zip(slips(layers, x), slips(PROBE, np.ones(1)), strict=False):
            if matches(found, here.result) and matches(probed, there.result):
                return here
    return None


def slips(layers: Layers, x: Array) -> list[Slip]:
    masked = layers.masked(layers.W1 @ x + layers.b1 > 0)
    return [
        Slip(layers.merged(), "relu-mask-ignored"),
        Slip((masked.merged()[0], layers.merged()[1]), "relu-mask-ignored", IDLE_BIASES),
        Slip(layers.masked(layers.W1 @ x > 0).merged(), hint=NO_BIAS),
        *(Slip(result, "bias-not-propagated") for result in masked.unpropagated()),
    ]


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
