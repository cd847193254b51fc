"""An axis: its range, its ticks, and where a value falls on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeGuard

LARGEST = 1e300  # differences of such values still fit a float
SMALLEST = 1e-300
MARGIN = 0.04


def is_drawable(value: float | None, log: bool = False) -> TypeGuard[float]:
    return value is not None and (SMALLEST if log else -LARGEST) <= value <= LARGEST


@dataclass(frozen=True)
class Scale:
    """On a log axis, `lo` and `hi` are powers of ten."""

    lo: float
    hi: float
    log: bool = False

    @classmethod
    def around(cls, values: Sequence[float], *, log: bool = False, margin: float = MARGIN) -> Scale:
        """The axis that shows all of these drawable values."""
        lo, hi = min(values, default=1.0), max(values, default=1.0)
        if log:
            lo, hi = math.log10(lo), math.log10(hi)
            if hi - lo < 1e-6:
                lo, hi = lo - 0.5, hi + 0.5
        elif hi - lo <= max(abs(lo) * 1e-6, SMALLEST):  # constant, as far as float32 can tell
            spare = abs(lo) / 2 if abs(lo) > 1e3 * SMALLEST else 1.0
            lo, hi = lo - spare, hi + spare
        return cls(lo - (hi - lo) * margin, hi + (hi - lo) * margin, log)

    def as_long_as(self, other: Scale) -> Scale:
        """This axis, lengthened at both ends if `other` spans more."""
        spare = max((other.hi - other.lo) - (self.hi - self.lo), 0) / 2
        return Scale(self.lo - spare, self.hi + spare, self.log)

    def fraction(self, value: float) -> float:
        """0 at the low end of the axis, and 1 at the high end."""
        return ((math.log10(value) if self.log else value) - self.lo) / (self.hi - self.lo)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values on the axis, each as its fraction and its label."""
        if not self.log:
            return self._even_ticks(self.lo, self.hi, most)
        if self.hi - self.lo < 0.9:  # too short for powers of ten
            return self._even_ticks(10**self.lo, 10**self.hi, min(most, 5))
        return self._log_ticks(most)

    def _even_ticks(self, lo: float, hi: float, most: int) -> list[tuple[float, str]]:
        steps = _round_multiples(lo, hi, most)
        for digits in range(1, 12):  # the fewest that state every tick
            if all(math.isclose(float(f"{v:.{digits}g}"), v, rel_tol=1e-11) for v in steps):
                break
        return [(self.fraction(value), number_label(value, digits)) for value in steps]

    def _log_ticks(self, most: int) -> list[tuple[float, str]]:
        if self.hi - self.lo >= 2:
            powers = _round_multiples(self.lo, self.hi, most + 1, least_step=1)
            values = [10.0**power for power in powers if abs(power) <= 300]
        else:
            decades = range(math.floor(self.lo), math.ceil(self.hi) + 1)
            values = [digit * 10.0**power for power in decades for digit in (1, 2, 5)]
        ticks = [(self.fraction(value), number_label(value, 1)) for value in values]
        return [tick for tick in ticks if 0 <= tick[0] <= 1]


def _round_multiples(lo: float, hi: float, most: int, least_step: float = 0) -> list[float]:
    """The finest multiples of 1, 2 or 5 times a power of ten of which no more than `most` fit."""
    unit = 10.0 ** math.floor(math.log10((hi - lo) / most))
    chosen: list[float] = []
    for factor in (1, 2, 5, 10, 20):
        step = max(factor * unit, least_step)
        indices = range(math.ceil(lo / step - 1e-9), math.floor(hi / step + 1e-9) + 1)
        if len(indices) < 2:  # one tick gives no sense of scale
            break
        chosen = [index * step for index in indices]
        if len(chosen) <= most:
            break
    return chosen


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}%"


def number_label(value: float, digits: int = 4) -> str:
    """A short form, such as `0.25`, `1200` or `3e−7`. Whole numbers keep up to six digits."""
    if value == 0 or 1e-3 <= abs(value) < 1e6:
        whole_digits = len(str(int(abs(value))))
        label = f"{value + 0.0:.{max(digits, whole_digits)}g}"
    else:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        label = f"{float(mantissa):.{digits}g}e{int(exponent)}"
    return label.replace("-", "−")
