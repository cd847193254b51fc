"""The part of the experiment that the student's handout fixes. By default they choose it all."""

from random import Random
from typing import Any

DEFAULTS = {"train_size": None, "wide": None, "seeds": None, "steps": None}


def numbers(rng: Random) -> dict[str, Any]:
    """Every such budget is matched by several deep networks, and every run takes about as long."""
    return {
        "train_size": rng.randint(160, 224),
        "wide": [2, rng.randint(22, 40), 1],
        "seeds": sorted(rng.sample(range(10, 1000), 3)),
        "steps": rng.randrange(150, 251, 10),
    }
