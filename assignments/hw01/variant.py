"""The batch and the network that are worked by hand."""

from random import Random

DEFAULTS = {"batch": 3, "inputs": 2, "hidden": 4, "outputs": 1}


def numbers(rng: Random) -> dict[str, int]:
    """Four different sizes, so that no shape is right by luck, and products that suit a pencil."""
    inputs, outputs = rng.sample(range(2, 10), 2)
    hidden = rng.choice([width for width in range(11, 50) if width % 10])
    batch = rng.choice([size for size in range(11, 100) if size != hidden])
    return {"batch": batch, "inputs": inputs, "hidden": hidden, "outputs": outputs}
