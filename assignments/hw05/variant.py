"""The wide network, the length of a run and the seeds. The narrow network is the point."""

from random import Random

DEFAULTS = {"wide": 8, "steps": 600, "seeds": None}


def numbers(rng: Random) -> dict[str, object]:
    seeds = sorted(rng.sample(range(100, 10_000), 5))
    return {"wide": rng.randint(6, 12), "steps": rng.randrange(500, 701, 20), "seeds": seeds}
