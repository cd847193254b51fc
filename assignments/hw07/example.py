"""The handout's example of `evaluate`, and how to tell that its threshold is to blame."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from grader.checks import Student, SubmissionError, Text, _, matches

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
    far, is_right = [4.0 if logit >= 0 else -4.0 for logit in logits], False
    with suppress(SubmissionError):
        is_right = matches(student.evaluate(far, labels, splits), right, atol=ROUNDING)
    student.evaluate(logits, labels, splits)  # the report shows the last call
    return is_right


def other_figure(found: object, right: Mapping[str, Mapping[str, float]]) -> Text | None:
    """Advice for a result that has some other figure of each split in place of its accuracy."""
    counts, shares = (np.array([s[key] for s in right.values()]) for key in ("count", "accuracy"))
    hits = shares * counts
    for figures, advice in (
        (hits / counts.sum(), _("You divide by the number of all samples. Use the split's count.")),
        (hits, _("That is the number of right predictions. Divide it by the split's count.")),
        (100 * shares, _("That is a percentage. Return a share from 0 to 1.")),
        (1 - shares, _("That is the share of wrong predictions, not of right ones.")),
    ):
        wrong = {split: {"accuracy": float(x)} for split, x in zip(right, figures, strict=True)}
        if len(right) > 1 and matches(found, wrong, atol=ROUNDING):  # one may be a coincidence
            return advice
    return None
