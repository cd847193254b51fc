"""The handout's example of `evaluate`, and how to tell that its threshold is to blame."""

from collections.abc import Sequence
from contextlib import suppress

from grader.checks import Student, SubmissionError, matches

ARGUMENTS = (
    [-4.0, 3.0, 0.3, 0.0, -1.5, 2.0],
    [0, 1, 1, 1, 1, 1],
    ["train"] * 2 + ["interpolation"] * 4,
)
SCORES = {"train": {"count": 2, "accuracy": 1.0}, "interpolation": {"count": 4, "accuracy": 0.75}}
ROUNDING = 0.0051  # an accuracy may be rounded to two decimals


def is_right_far_from_zero(
    student: Student, logits: Sequence[float], labels: object, splits: object, right: object
) -> bool:
    """Other faults can give a wrong threshold's score by chance, but they show here too."""
    far = [4.0 if logit >= 0 else -4.0 for logit in logits]
    with suppress(SubmissionError):
        return matches(student.evaluate(far, labels, splits), right, atol=ROUNDING)
    return False
