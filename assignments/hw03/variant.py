"""The hidden layer that the student's network must have. By default they choose it."""

from random import Random
from typing import Any

DEFAULTS = {"w1": None, "b1": None}


def numbers(rng: Random) -> dict[str, Any]:
    """One unit faces each way. Breakpoints of different sizes show up a wrong sign."""
    sizes = rng.sample(range(2, 7), 2)
    w1 = [size * sign for size, sign in zip(sizes, rng.sample([1, -1], 2), strict=True)]
    breakpoints = [distance * rng.choice([1, -1]) for distance in rng.sample(range(1, 10), 2)]
    return {"w1": w1, "b1": [-w * x for w, x in zip(w1, breakpoints, strict=True)]}
