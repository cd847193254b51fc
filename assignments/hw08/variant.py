"""The batch, the width, the length of a run, and one sample that the data must hold."""

from random import Random

DEFAULTS = {"samples": 8, "units": 4, "steps": 500, "point": None}


def numbers(rng: Random) -> dict[str, object]:
    """Any shape can be put through the point: `b2` lifts it there."""
    return {
        "samples": rng.randint(9, 12),
        "units": rng.randint(4, 6),
        "steps": rng.randrange(400, 601, 20),
        "point": (rng.choice([-1, 1]) * rng.randint(12, 18) / 10, rng.randint(11, 19) / 10),
    }
