"""The inputs at which the two networks are traced by hand, and the widths that are counted."""

from random import Random
from typing import Any

DEFAULTS: dict[str, Any] = {"sum_at": [1, 1], "difference_at": [0.5, 1], "widths": [2, 8]}


def numbers(rng: Random) -> dict[str, Any]:
    """As by default, both units of the sum network are active, and one of the other's."""
    return {
        "sum_at": rng.sample(range(2, 20), 2),
        "difference_at": rng.sample(range(2, 20), 2),
        "widths": [rng.randint(3, 9), rng.randint(11, 40)],
    }


def key(point: list[float]) -> str:
    """A point as it is spelt in the keys of `answers.yaml`: `half_1`."""
    return "_".join("half" if x == 0.5 else str(x) for x in point)
