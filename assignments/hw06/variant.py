"""The fixed batch, the seed and the two deviations. The worked example's network stays."""

from random import Random

DEFAULTS = {
    "x": [[1, 0.5], [-0.5, 1], [-1, -1.5], [1.5, -1], [0.5, 2], [-2, 0.5]],
    "y": [[1], [0], [1], [0], [1], [1]],
    "seed": None,
    "small": 0.5,
    "large": 20,
}
COORDINATES = [-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2]


def numbers(rng: Random) -> dict[str, object] | None:
    """More samples than units, so that the two axes cannot be taken for each other."""
    x = rng.sample([[a, b] for a in COORDINATES for b in COORDINATES], rng.randint(5, 9))
    y = [rng.randint(0, 1) for _point in x]
    lean = sum((label - 0.5) * point[0] for point, label in zip(x, y, strict=True)) / len(x)
    if len(set(y)) == 1 or abs(lean) < 0.1:  # the labels must pull on weights that are 0
        return None
    return {
        "x": x,
        "y": [[label] for label in y],
        "seed": rng.randrange(100, 10_000),
        "small": rng.choice([0.3, 0.4, 0.5, 0.6]),
        "large": rng.randint(18, 30),
    }


def floats(rows: list[list[int]]) -> list[list[float]]:
    return [[float(value) for value in row] for row in rows]
