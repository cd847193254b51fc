"""A network with one input and one output: `f(x) = b2 + sum_j w2[j] * act(w1[j] * x + b1[j])`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import Answer, Array, Text, _, as_dict, as_fraction, as_list, fail
from grader.checks.networks import ACTIVATIONS
from grader.figures import Line, Tone

Number = Fraction | float
MAX_UNITS = 64  # exact arithmetic slows down with every unit
VECTORS = ("w1", "b1", "w2")


@dataclass(frozen=True)
class LineNetwork:
    w1: tuple[Fraction, ...]
    b1: tuple[Fraction, ...]
    w2: tuple[Fraction, ...]
    b2: Fraction

    @classmethod
    def of(
        cls, w1: Iterable[Number], b1: Iterable[Number], w2: Iterable[Number], b2: Number
    ) -> LineNetwork:
        return cls(_exact(w1), _exact(b1), _exact(w2), Fraction(b2))

    @classmethod
    def of_units(cls, units: Sequence[tuple[Number, Number, Number]], b2: Number) -> LineNetwork:
        w1, b1, w2 = ([unit[index] for unit in units] for index in range(3))
        return cls.of(w1, b1, w2, b2)

    @property
    def width(self) -> int:
        return len(self.w1)

    @property
    def units(self) -> list[tuple[Fraction, Fraction, Fraction]]:
        """`(w1[j], b1[j], w2[j])` for each unit."""
        return list(zip(self.w1, self.b1, self.w2, strict=True))

    def __call__(self, x: Fraction) -> Fraction:
        """The exact output, with ReLU."""
        return sum((v * z for w, b, v in self.units if (z := w * x + b) > 0), self.b2)

    def outputs(self, x: ArrayLike, activation: str = "relu") -> Array:
        """The outputs for a vector of inputs, in float64."""
        w1, b1, w2 = np.array([self.w1, self.b1, self.w2], dtype=np.float64)
        hidden = ACTIVATIONS[activation](np.outer(np.asarray(x), w1) + b1)
        return np.asarray(hidden @ w2 + float(self.b2))

    def mse(self, x: ArrayLike, y: ArrayLike) -> float:
        """The mean squared error with ReLU. It is infinite, and never NaN, after an overflow."""
        error = float(np.mean((self.outputs(x) - np.ravel(y)) ** 2))
        return math.inf if math.isnan(error) else error

    def as_argument(self) -> dict[str, object]:
        """The dict of floats that student code is given."""
        vectors = {name: list(map(float, getattr(self, name))) for name in VECTORS}
        return {**vectors, "b2": float(self.b2)}


def read_network(answer: Answer, max_units: int = 16) -> LineNetwork:
    """A network typed into `answers.yaml`, exact as typed."""
    vectors = [answer[name].numbers() for name in VECTORS]
    return _checked(vectors, answer["b2"].number(), answer.path, max_units, answer)


def as_network(value: object, name: str = "result") -> LineNetwork:
    """A network from student code. Its vectors may be a layer's `[h, 1]` or `[1, h]` weights."""
    entries = as_dict(value, name, keys=(*VECTORS, "b2"))
    vectors = [_as_vector(entries[key], f"{name}[{key!r}]") for key in VECTORS]
    return _checked(vectors, _as_scalar(entries["b2"], f"{name}['b2']"), name, MAX_UNITS)


def curve(
    network: LineNetwork,
    x: Iterable[Number],
    label: Text | None = None,
    tone: Tone = "student",
    *,
    activation: str = "relu",
    dashed: bool = False,
) -> Line:
    """The network's graph, through these inputs. `spread` gives enough for a smooth one."""
    inputs = sorted(map(to_float, x))
    return Line([*inputs], network.outputs(inputs, activation).tolist(), label, tone, dashed)


def window(x: Iterable[Number], margin: float = 0.25) -> tuple[float, float]:
    """A stretch of the x axis with the finite ones of these inputs well inside it."""
    finite = [value for value in map(to_float, x) if abs(value) <= 1e100] or [0.0]
    lo, hi = min(finite), max(finite)
    room = margin * (hi - lo) or max(1, abs(lo))
    return lo - room, hi + room


def spread(lo: float, hi: float) -> list[float]:
    return list(np.linspace(lo, hi, 161).tolist())


def to_float(value: Number) -> float:
    """A ratio of two typed numbers may be past the largest float."""
    return float(value) if -1e300 < value < 1e300 else math.inf if value > 0 else -math.inf


def _exact(values: Iterable[Number]) -> tuple[Fraction, ...]:
    return tuple(Fraction(value) for value in values)


def _as_vector(value: object, name: str) -> list[Fraction]:
    entries = as_list(value, name)
    if len(entries) == 1 and isinstance(entries[0], list | tuple | np.ndarray):
        entries = as_list(entries[0], f"{name}[0]")
    return [
        _as_scalar(entry, f"{name}[{index}]")
        for index, entry in enumerate(entries[: MAX_UNITS + 1])
    ]


def _as_scalar(value: object, name: str) -> Fraction:
    is_wrapped = isinstance(value, list | tuple)
    number = as_fraction(as_list(value, name, length=1)[0] if is_wrapped else value, name)
    # Sums of fractions with huge denominators grow without bound; sums of floats do not.
    return number if number.denominator < 2**32 else Fraction(float(number))


def _checked(
    vectors: list[list[Fraction]], b2: Fraction, name: str, limit: int, at: Answer | None = None
) -> LineNetwork:
    w1, b1, w2 = vectors
    if max(map(len, vectors)) > limit:
        fail(_("`{name}` has more than {limit} units.", name=name, limit=limit), at=at)
    if not len(w1) == len(b1) == len(w2):
        message = _(
            "In `{name}`, `w1`, `b1` and `w2` need one entry for each unit, but their lengths are "
            "{w1}, {b1} and {w2}.",
            name=name,
            w1=len(w1),
            b1=len(b1),
            w2=len(w2),
        )
        fail(message, at=at)
    return LineNetwork.of(w1, b1, w2, b2)
