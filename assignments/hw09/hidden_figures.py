"""Whether a column of `runs.csv` holds what the runs give, and if not, what it holds instead."""

from collections.abc import Callable
from math import isfinite

from common.logits import accuracy, cross_entropy
from common.mlp import sigmoid
from common.rounding import REACH, nudges
from common.run_tables import Margin, RunTable, expect_rows, reproduces
from grader.checks import Answer, Array, CheckFailure, Text, _
from hw09.hidden_reruns import Experiment, Run

Figure = Callable[[Array, Array], float]  # of logits and labels
EXACT = Margin(0.005, 0.005)

COLUMNS: dict[str, tuple[Figure, str]] = {
    "val_loss": (cross_entropy, "val"),
    "test_accuracy": (accuracy, "test"),
}
SLIPS: dict[Figure, list[tuple[Figure, Text]]] = {
    cross_entropy: [
        (
            lambda logits, labels: cross_entropy(sigmoid(logits), labels),
            _("These losses apply the sigmoid twice. Give `BCEWithLogitsLoss` the logits."),
        ),
        (
            lambda logits, labels: cross_entropy(logits, labels) * len(labels),
            _("These losses are sums over the points. Take the mean."),
        ),
    ],
    accuracy: [
        (
            lambda logits, labels: accuracy(logits[:, None], labels),
            _(
                "These accuracies compare predictions of shape `[B, 1]` with labels of shape "
                "`[B]`, or the other way round, which pairs every prediction with every label. "
                "Flatten both first."
            ),
        ),
        (
            lambda logits, labels: accuracy(logits - 0.5, labels),
            _("These accuracies cut the logits at 0.5. A logit of 0 or more predicts 1."),
        ),
        (
            lambda logits, labels: 100 * accuracy(logits, labels),
            _("These accuracies are percentages. Write each as a share from 0 to 1."),
        ),
    ],
}


def expect_column(experiment: Experiment, table: RunTable, column: str) -> None:
    def miss(run: Run, row: Answer) -> Answer | None:
        return None if is_reproduced(experiment, run, row, column) else row[column]

    try:
        expect_rows(table, experiment.runs, miss)
    except CheckFailure as failure:
        if failure.mistake == "table-not-reproduced":
            experiment.expect_repeatable()
            failure.hint = _slip_behind(experiment, table, column)
        raise


def figure_of(experiment: Experiment, run: Run, column: str, nudge: int = 0) -> float:
    figure, split = COLUMNS[column]
    return figure(experiment.logits(run, nudge)[split], experiment.data[split].labels)


def is_reproduced(experiment: Experiment, run: Run, row: Answer, column: str) -> bool:
    """A figure may be further off only in as much as rounding is seen to move this very run."""
    here = figure_of(experiment, run, column)
    # Two samples' worth must still pass when it has been rounded for the table.
    two_samples = 2 / len(experiment.data["test"].labels) + 0.005
    margin = max(0.01, 0.05 * here) if column == "val_loss" else max(0.03, two_samples)
    for nudge in nudges(lambda nudge: experiment.logits(run, nudge)["val"]):
        there = figure_of(experiment, run, column, nudge)
        drift = abs(there - here) if isfinite(there - here) else 0
        loss = figure_of(experiment, run, "val_loss", nudge)
        diverged = [] if isfinite(loss) else [loss]  # such a run may have no accuracy either
        if reproduces(row[column], [here, there, *diverged], Margin(margin + REACH * drift)):
            return True
    return False


def _slip_behind(experiment: Experiment, table: RunTable, column: str) -> Text | None:
    """Advice on a way of measuring that gives most of the column."""
    right, own_split = COLUMNS[column]
    runs = [run for run in experiment.runs if run in table.rows]

    def explains(figure: Figure, split: str) -> bool:
        labels = experiment.data[split].labels
        found = {run: figure(experiment.logits(run)[split], labels) for run in runs}
        hits = [reproduces(table.rows[run][column], found[run], EXACT) for run in runs]
        return sum(hits) > len(runs) / 2

    if explains(right, own_split):
        return None
    for split in experiment.data:
        if explains(right, split):
            return _(
                "These figures were measured on `{found}`. Use `{asked}`.",
                found=split,
                asked=own_split,
            )
    return next((advice for slip, advice in SLIPS[right] if explains(slip, own_split)), None)
