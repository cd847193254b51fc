"""The interval, and the outputs at its ends. By default the student chooses them."""

from random import Random
from typing import Any

DEFAULTS = {"interval": None, "ends": None}


def numbers(rng: Random) -> dict[str, Any]:
    """A line with a whole slope joins the ends, so that no fractions are needed."""
    lo, length = rng.randint(-15, 15), rng.randint(3, 9)
    first, slope = rng.randint(-20, 20), rng.choice([-5, -4, -3, -2, 2, 3, 4, 5])
    return {"interval": [lo, lo + length], "ends": [first, first + slope * length]}
