"""Finds whether `run` climbs its loss. A run that only diverges is a result, and no fault."""

from collections.abc import Iterable
from contextlib import suppress

from common.logits import cross_entropy
from grader.checks import Model, SubmissionError, _, as_model, fail
from grader.checks.networks import read_mlp
from hw09.hidden_reruns import Experiment

POOR_LOSS = 1  # well above the 0.693 of a model that knows nothing
TRIES, MOST_UPHILL = 20, 15  # one small batch may well point the wrong way


def expect_downhill(experiment: Experiment, trained: Iterable[Model]) -> None:
    labels = experiment.data["train"].labels
    if any(cross_entropy(experiment.outputs(model), labels) < POOR_LOSS for model in trained):
        return
    count = 0
    with suppress(SubmissionError):  # `run` need not cope with so few steps
        count = sum(starts_uphill(experiment, seed) for seed in range(TRIES))
    if count > MOST_UPHILL:
        message = _(
            "For {count} of {total} seeds, the first update goes in a direction that raises the "
            "loss on `train`.",
            count=count,
            total=TRIES,
        )
        hint = _(
            "Compare your loss with `nn.BCEWithLogitsLoss` on one batch. If they agree, print a "
            "weight's gradient and its change: they should have opposite signs."
        )
        fail(message, at=experiment.student.run, hint=hint)


def starts_uphill(experiment: Experiment, seed: int) -> bool:
    """Too high a rate raises the loss as well, so only a sliver of the update is taken."""
    run, widths = experiment.student.run, experiment.widths["wide"]
    start, first = (read_mlp(as_model(run(widths, seed, steps)), 2, "relu") for steps in (0, 1))
    update = first.flat - start.flat
    moved = start.with_flat(start.flat + 1e-5 * update / (abs(update).max() or 1))
    points, labels = experiment.data["train"]
    before, after = (cross_entropy(mlp(points).ravel(), labels) for mlp in (start, moved))
    return after > before
