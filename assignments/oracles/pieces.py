"""The exact pieces of a ReLU line network, and where two networks differ."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, pairwise

from common.line_network import LineNetwork, Number

Pattern = tuple[bool, ...]


@dataclass(frozen=True)
class Affine:
    slope: Fraction
    intercept: Fraction

    def __call__(self, x: Fraction) -> Fraction:
        return self.slope * x + self.intercept


@dataclass(frozen=True)
class Piece:
    lo: Number
    hi: Number
    active: Pattern
    line: Affine


@dataclass(frozen=True)
class Gap:
    """How far apart two networks are at `x`."""

    x: Fraction
    size: Fraction


def unit_breakpoints(network: LineNetwork) -> list[Fraction]:
    """One for each unit that has one, in the order of the units."""
    return [-b / w for w, b, _v in network.units if w]


def breakpoints(network: LineNetwork) -> list[Fraction]:
    return sorted(set(unit_breakpoints(network)))


def pattern_at(network: LineNetwork, x: Fraction) -> Pattern:
    return tuple(w * x + b > 0 for w, b, _v in network.units)


def line_of(network: LineNetwork, active: Sequence[bool]) -> Affine:
    """What the network computes while these units pass their input on and the others give 0."""
    units = list(compress(network.units, active))
    return Affine(
        sum((v * w for w, _b, v in units), Fraction(0)),
        sum((v * b for _w, b, v in units), network.b2),
    )


def pieces(network: LineNetwork) -> list[Piece]:
    """From left to right, one for each activation pattern."""
    cuts = breakpoints(network)
    around = [cuts[0] - 1, *cuts, cuts[-1] + 1] if cuts else [Fraction(0)] * 2
    patterns = [pattern_at(network, (lo + hi) / 2) for lo, hi in pairwise(around)]
    ends: list[Number] = [-math.inf, *cuts, math.inf]
    return [
        Piece(lo, hi, active, line_of(network, active))
        for (lo, hi), active in zip(pairwise(ends), patterns, strict=True)
    ]


def gap_inside(a: LineNetwork, b: LineNetwork, lo: Fraction, hi: Fraction) -> Gap:
    """The widest gap on `[lo, hi]`. `a - b` is affine between breakpoints, so few inputs decide."""
    return _widest(a, b, [lo, hi, *(x for x in _corners(a, b) if lo < x < hi)])


def gap_outside(a: LineNetwork, b: LineNetwork, lo: Fraction, hi: Fraction) -> Gap:
    """For networks that agree on `[lo, hi]`: a gap that is 0 only if they are one function."""
    corners = [x for x in _corners(a, b) if not lo <= x <= hi]
    return _widest(a, b, [*corners, min([lo, *corners]) - 1, max([hi, *corners]) + 1])


def _corners(a: LineNetwork, b: LineNetwork) -> list[Fraction]:
    return sorted({*unit_breakpoints(a), *unit_breakpoints(b)})


def _widest(a: LineNetwork, b: LineNetwork, inputs: Iterable[Fraction]) -> Gap:
    return max((Gap(x, abs(a(x) - b(x))) for x in inputs), key=lambda gap: gap.size)
