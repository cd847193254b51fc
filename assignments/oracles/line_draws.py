"""Random line networks whose parameters are exact in floating point."""

from __future__ import annotations

from fractions import Fraction

from grader.checks import Draw

Unit = tuple[Fraction, Fraction, Fraction]


def quarter(draw: Draw, largest: int = 3) -> Fraction:
    """A multiple of 1/4 other than 0."""
    return Fraction(draw.choice((-1, 1)) * draw.randint(1, 4 * largest), 4)


def units_at(draw: Draw, breakpoints: list[Fraction]) -> list[Unit]:
    """One unit for each breakpoint, facing right and left in turn."""
    weights = [
        Fraction((-1) ** index * draw.choice((1, 2, 4))) for index in range(len(breakpoints))
    ]
    return [(w, -w * x, quarter(draw)) for w, x in zip(weights, breakpoints, strict=True)]


def scattered(draw: Draw, count: int) -> list[Fraction]:
    """Multiples of 1/4 within 4 of zero, all of different sizes, and none of them 0."""
    return [Fraction(draw.choice((-1, 1)) * size, 4) for size in draw.sample(range(1, 16), count)]
