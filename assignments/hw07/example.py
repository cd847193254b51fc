"""The handout's example of `evaluate`, and more calls of it that narrow down a fault."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from common.logits import CORNERS, XOR
from grader.checks import Student, SubmissionError, Text, _, expect, matches, show

ARGUMENTS = (
    [-4.0, 3.0, 0.3, 0.0, -1.5, 2.0],
    [0, 1, 1, 1, 1, 1],
    ["train"] * 2 + ["interpolation"] * 4,
)
SCORES = {"train": {"count": 2, "accuracy": 1.0}, "interpolation": {"count": 4, "accuracy": 0.75}}
ROUNDING = 0.0051  # an accuracy may be rounded to two decimals
UNSTEADY = _(
    "Made again, the same call gives another result. Look for anything that is kept between "
    "calls, or drawn at random."
)

Scores = Mapping[str, Mapping[str, float]]
Columns = tuple[Sequence[float], Sequence[int], Sequence[str]]  # logits, labels and splits


def gives(student: Student, columns: Iterable[Sequence[Any]], scores: object) -> bool:
    with suppress(SubmissionError):
        return matches(student.evaluate(*map(list, columns)), scores, atol=ROUNDING)
    return False


def is_right_far_from_zero(student: Student, columns: Columns, right: Scores) -> bool:
    """Other faults can give a wrong threshold's score by chance, but they show here too."""
    logits, labels, splits = columns
    return gives(student, ([4.0 if z >= 0 else -4.0 for z in logits], labels, splits), right)


def expect_xor_at_corners(student: Student) -> None:
    for corner, label in zip(CORNERS.tolist(), XOR, strict=True):
        expect(student.target(*corner), int(label))


def expect_scored(
    student: Student,
    columns: Columns,
    found: object,
    right: Scores,
    mistakes: dict[str, object],
    hint: Text | None = None,
) -> None:
    """`found` is the result for `columns`, and `mistakes` are those that would give it."""
    if matches(found, right, atol=ROUNDING):
        return
    if "logit-threshold" in mistakes and not is_right_far_from_zero(student, columns, right):
        del mistakes["logit-threshold"]
    if not mistakes:
        hint = other_figure(found, right) or hint or where_it_fails(student, columns, found, right)
    with suppress(SubmissionError):
        if show(student.evaluate(*columns)) != show(found):  # the report shows the last call
            mistakes, hint = {}, UNSTEADY
    expect(found, right, mistakes=mistakes, hint=hint, atol=ROUNDING)


def where_it_fails(student: Student, columns: Columns, found: object, right: Scores) -> Text:
    """Advice from the same samples, given one at a time and then one split at a time."""
    rows = list(zip(*columns, strict=True))
    for logit, label, split in dict.fromkeys(rows):
        alone = [logit], [label], [split]
        accuracy = float((logit >= 0) == label)
        if not gives(student, alone, {split: {"count": 1, "accuracy": accuracy}}):
            return _(
                "Start with one sample: `{call}` fails too. It should give a count of 1 and an "
                "accuracy of {accuracy}.",
                call=f"evaluate{alone}",
                accuracy=int(accuracy),
            )
    for split, score in right.items():
        own = zip(*(row for row in rows if row[2] == split), strict=True)
        if not gives(student, own, {split: score}):
            return _(
                "Each sample alone is scored rightly, but the `{split}` samples together are not. "
                "For those, print the predictions and labels that you compare, and each step "
                "from there to the result.",
                split=split,
            )
    if isinstance(found, Mapping) and right.keys() - found.keys():
        return _(
            "Each split alone is scored rightly, but some go missing when they come together. "
            "Print the result after each split: it must keep the earlier ones, and be returned "
            "only after the last."
        )
    if not matches(found, {split: {"count": score["count"]} for split, score in right.items()}):
        return _(
            "Each split alone is scored rightly, but a `count` is wrong when they come together. "
            "For each split, print the samples that you count: all of its own, and no others."
        )
    return _(
        "Each split alone is scored rightly, but not when they come together. For each split, "
        "print the logits and the labels that you pair up, how many you find right, and what you "
        "divide by. Compare them with the call."
    )


def other_figure(found: object, right: Scores) -> Text | None:
    """Advice for a result that has some other figure of each split in place of its accuracy."""
    counts, shares = (np.array([s[key] for s in right.values()]) for key in ("count", "accuracy"))
    hits = shares * counts
    for figures, advice in (
        (hits / counts.sum(), _("You divide by the number of all samples. Use the split's count.")),
        (hits, _("That is the number of right predictions. Divide it by the split's count.")),
        (100 * shares, _("That is a percentage. Return a share from 0 to 1.")),
        (1 - shares, _("That is the share of wrong predictions. Print each beside its logit.")),
    ):
        wrong = {split: {"accuracy": float(x)} for split, x in zip(right, figures, strict=True)}
        if len(right) > 1 and matches(found, wrong, atol=ROUNDING):  # one may be a coincidence
            return advice
    rounded = {split: {"accuracy": round(score["accuracy"], 1)} for split, score in right.items()}
    if matches(found, rounded, atol=1e-6) and not matches(right, rounded, atol=ROUNDING):
        return _("That is what you get if you round to one decimal. Keep at least two.")
    return None
