"""What the student's cases must be built around. By default they have a free hand."""

from random import Random
from typing import Any

DEFAULTS = {"average": None, "samples": None, "slope": None}


def numbers(rng: Random) -> dict[str, Any]:
    """The samples are near 0 and on a gentle slope, so that the handout's rate suits them."""
    x, y = rng.randint(-2, 2), rng.randint(-9, 9)
    run, slope = rng.randint(1, 2), rng.choice([-3, -2, 2, 3])
    return {
        "average": [rng.choice([-1, 1]) * size for size in rng.sample(range(2, 20), 2)],
        "samples": [[x - run, y + slope * run], [x, y]],
        "slope": rng.choice([-1, 1]) * rng.randint(5, 40),
    }
