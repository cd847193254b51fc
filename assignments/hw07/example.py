"""The handout's example of `evaluate`."""

ARGUMENTS = (
    [-4.0, 3.0, 0.3, 0.0, -1.5, 2.0],
    [0, 1, 1, 1, 1, 1],
    ["train"] * 2 + ["interpolation"] * 4,
)
SCORES = {"train": {"count": 2, "accuracy": 1.0}, "interpolation": {"count": 4, "accuracy": 0.75}}
ROUNDING = 0.0051  # an accuracy may be rounded to two decimals
