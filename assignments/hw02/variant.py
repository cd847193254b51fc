"""The hidden layer that the student's network must have. By default they choose it."""

from random import Random
from typing import Any

DEFAULTS = {"w1": None, "b1": None}


def numbers(rng: Random) -> dict[str, Any] | None:
    """One unit rises and one falls, at different rates, and they switch at whole numbers."""
    rising, falling = rng.sample(range(2, 7), 2)
    w1 = rng.sample([rising, -falling], 2)
    kinks = rng.sample([x for x in range(-9, 10) if x], 2)
    b1 = [-w * x for w, x in zip(w1, kinks, strict=True)]
    # Biases that cancel would hide an intercept that leaves them out.
    return {"w1": w1, "b1": b1} if sum(b1) else None
