"""Other ways of measuring the model, which may give the accuracies in `answers.yaml`."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import (
    Answer,
    Array,
    Model,
    Student,
    SubmissionError,
    Text,
    _,
    as_array,
    inside,
    is_close,
)
from hw07.example import gives
from hw07.hidden_scores import scores
from hw07.samples import SPLITS, LabelledPoint, labels_of, points_of

SWAPPED = _("The accuracies of `interpolation` and `extrapolation` would fit the other way round.")
ALL_ONES = _(
    "You get these accuracies if every prediction is 1, as when `evaluate` is given probabilities. "
    "Print the values that you measured: logits have both signs."
)
CUT_AT_A_HALF = _(
    "You get these accuracies if the logits are cut at 0.5. A logit of 0 or more predicts 1."
)
TRAINING_MODE = _(
    "`fit()` returns your model in training mode, in which dropout and batch normalisation act "
    "differently. Check that you measured after `model.eval()`. If you did, print the points and "
    "the labels that you measured on, and compare them with `samples.csv`."
)
OWN_EVALUATE = _(
    "Your `evaluate` gives these accuracies from the model's logits, but they are not the right "
    "ones. Count this split's right predictions without it, and compare."
)


def slip_behind(
    typed: Answer, student: Student, model: Model, logits: Array, samples: list[LabelledPoint]
) -> Text | None:
    """Advice on a way of measuring that gives all three accuracies, if no other way does."""
    labels, splits = labels_of(samples), np.array([sample.split for sample in samples])
    if set(splits) != set(SPLITS):
        return None

    def is_typed(passes: ArrayLike, order: tuple[str, ...] = SPLITS) -> bool:
        """`passes` has a row of predictions for each pass of the model."""
        hits = np.atleast_2d(passes) == labels
        shares = (hits[:, splits == split].mean(axis=1) for split in order)
        return all(
            any(is_close(typed[split].number(), share) for share in found)
            for split, found in zip(SPLITS, shares, strict=True)
        )

    with suppress(SubmissionError):
        columns = logits.tolist(), labels.astype(int).tolist(), splits.tolist()
        figures = {split: {"accuracy": float(typed[split].number())} for split in SPLITS}
        if gives(student, columns, figures) and not gives(student, columns, scores(*columns)):
            return OWN_EVALUATE
        in_training = as_array(predictions_in_training(model, points_of(samples)))
        ways = [
            (SWAPPED, is_typed(logits >= 0, ("train", "extrapolation", "interpolation"))),
            (ALL_ONES, is_typed(np.ones(len(logits)))),
            (CUT_AT_A_HALF, is_typed(logits >= 0.5)),
            (TRAINING_MODE, in_training.size > 0 and is_typed(in_training)),
        ]
        if len(fitting := [advice for advice, fits in ways if fits]) == 1:
            return fitting[0]
    return None


@inside
def predictions_in_training(model: Any, points: Any) -> Any:
    """A row for each of many passes, if the model's mode as it stands changes any prediction."""
    import copy

    import torch

    x = torch.tensor(points).to(next(model.parameters(), torch.zeros(0)).dtype)
    model = copy.deepcopy(model)  # batch normalisation learns from a pass
    settled = copy.deepcopy(model).eval()
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        passes = torch.stack([model(x).flatten() >= 0 for _ in range(100)])
        return passes if (passes != (settled(x).flatten() >= 0)).any() else []
