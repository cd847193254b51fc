"""A layer's width, and points that the samples must include. By default the student chooses."""

from itertools import product
from random import Random
from typing import Any

DEFAULTS = {"hidden": None, "points": None}


def numbers(rng: Random) -> dict[str, Any]:
    """Three points inside the square and three outside, none on a line that a rule might follow."""
    inside = [x / 100 for x in range(3, 98, 2) if x % 5]
    outside = [x / 100 for x in (*range(-97, -10, 2), *range(111, 198, 2)) if x % 5]
    pools = ([(a, b) for a, b in product(xs, inside) if a != b] for xs in (inside, outside))
    points = [point for pool in pools for point in rng.sample(pool, 3)]
    return {"hidden": rng.randint(9, 24), "points": points}


def written(points: list[list[float]]) -> str:
    return ", ".join(f"`({x1}, {x2})`" for x1, x2 in points)
