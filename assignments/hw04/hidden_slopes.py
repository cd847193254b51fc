"""Measures one entry of a loss's gradient, and how far rounding leaves that in doubt.

No one step suits every loss: a sharp one needs a short step, and a large one in float32 a long
step. So the loss is fitted over short and long reaches, and the misfit gives each an error bar.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from grader.checks import Array

# The loss, or an entry of the gradient, after one weight moves by this much. NaN if undefined.
Section = Callable[[float], float]

RADIUS = 0.01
REACHES = [2.0**power for power in (-26, -21, -16, -13, -10, -7, -4, -2, 0, 3, 7)]
SINGLE, DOUBLE = 2.0**-23, 2.0**-52  # the relative spacing of float32 and float64 numbers
NEAR = 2.0**-4  # from further off, real detail in the loss looks like noise
# Uneven, so that neither rounding nor a periodic loss can keep in step with them.
NODES = np.cos(np.pi * (np.arange(14) + np.sqrt(np.arange(14) + 2) % 1) / 14)
POWERS = np.vander(NODES, 5, increasing=True)
FIT = np.linalg.pinv(POWERS)


@dataclass(frozen=True)
class Slope:
    value: float
    error: float
    is_flat: bool = False  # the loss did not change at all

    @property
    def is_precise(self) -> bool:
        return self.error <= tolerance(self.value) / 10

    def nearest(self, claim: float) -> float:
        """Of the slopes that the error bar leaves possible, the closest to `claim`."""
        return min(max(claim, self.value - self.error), self.value + self.error)

    def allows(self, claim: float) -> bool:
        return agrees(claim, self.nearest(claim))


def tolerance(slope: float) -> float:
    return 0.01 * max(1, abs(slope))


def agrees(claim: float, slope: float) -> bool:
    return abs(claim - slope) <= tolerance(slope)


def is_confirmed(loss: Section, claim: float) -> bool:
    """The quick way, which settles most right entries: a plain central difference agrees."""
    for step in (2.0**-10, 2.0**-6, 2.0**-2):  # powers of two, to be exact in float32
        above, below = loss(step), loss(-step)
        slope = (above - below) / (2 * step)
        if agrees(claim, slope):
            # Rounding can make a loss look flat, so that takes a long step to believe.
            return slope != 0 or agrees(claim, loss(0.5) - loss(-0.5))
        is_blurred = abs(claim - slope) * step <= 4 * SINGLE * abs(above)
        if not (is_blurred and _are_single(np.array([above, below]))):
            break  # a longer step only helps against rounding
    return False


def measure(loss: Section, gradient: Section, claim: float) -> Slope:
    """The best estimate of the slope. `claim` is what `gradient` gives before any move."""
    fits = []
    for fit in _fits(loss, gradient, claim):
        slope = fit.slope()
        if fit.reach <= NEAR and slope.is_precise and not slope.is_flat and slope.allows(claim):
            return slope
        fits.append(fit)
    if not fits:
        return Slope(0, np.inf, is_flat=True)
    # Rounding that only shows over a long reach is at work over the short ones too.
    rounding = next((fit.stair for fit in fits if not fit.is_flat and fit.reach <= 1), 0.0)
    single = SINGLE * fits[0].size
    if any(1e7 * fit.noise < later.noise < 100 * single for fit, later in pairwise(fits)):
        rounding = max(rounding, single)  # a float32 term in a float64 sum
    slopes = [fit.slope(rounding) for fit in fits]
    best = min(slopes, key=lambda slope: slope.error)
    for fit, slope in zip(fits, slopes, strict=True):
        # Over a short reach, one term may be lost in rounding while the rest move smoothly.
        is_clear = fit.reach <= NEAR and slope.error < abs(slope.value) / 4
        if is_clear and slope.allows(claim) and not slope.allows(best.value):
            return slope
    return Slope(best.value, best.error, all(slope.is_flat for slope in slopes))


def _are_single(values: Array) -> bool:
    """Whether they all fit in the 24 significant bits of a float32."""
    return not (np.frexp(values)[0] * 2**24 % 1).any()


class _Fit:
    """A polynomial through the loss at `reach * NODES`."""

    def __init__(self, values: Array, reach: float, bend: float) -> None:
        self.reach, self.bend = reach, bend
        changes = values - values[0]
        coefficients = FIT @ changes
        self.rise = float(coefficients[1])
        self.size = float(np.abs(values).max())
        self.is_flat = not changes.any()
        is_single = self.is_flat or _are_single(values)  # one value may be a rescaled float32
        misfit = float(np.linalg.norm(changes - POWERS @ coefficients))
        if reach > NEAR:
            misfit *= 4  # a distant cliff tilts the fit more than noise of that size would
        self.noise = max(misfit, self.size * (SINGLE if is_single else DOUBLE))
        levels, counts = np.unique(values, return_counts=True)
        has_stairs = (counts > 1).sum() > 1 and len(levels) < len(values) - 3
        self.stair = float(np.diff(levels).min()) if has_stairs else 0.0

    def slope(self, rounding: float = 0) -> Slope:
        error = 2 * max(self.noise, self.stair, rounding) / self.reach + self.bend
        return Slope(self.rise / self.reach, error, self.is_flat)


def _fits(loss: Section, gradient: Section, claim: float) -> Iterator[_Fit]:
    bend, middle = 0.0, loss(0)
    for reach in REACHES:
        # Where even the ends are level with the middle, the calls in between can be saved.
        is_level = reach < NEAR and loss(reach) == middle == loss(-reach)
        values = np.array([middle if is_level else loss(reach * node) for node in NODES.tolist()])
        if reach > RADIUS / 2:
            # A ripple smaller than the loss's rounding shows only in the gradient.
            for step in (0.37 * reach, reach):
                bend = np.maximum(bend, abs(gradient(step) + gradient(-step) - 2 * claim))
        if not np.isfinite([*values, bend]).all():
            return
        yield _Fit(values, reach, float(bend))
