"""Says what a table that does not reproduce holds instead, where a slip explains most of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from grader.checks import Text, _, listed
from grader.checks.experiments.agreement import PROBABILITY
from grader.checks.experiments.replay import Recipe, Run, replay_all
from grader.checks.experiments.run_tables import Row
from grader.checks.networks.mlp import sigmoid

# Only for a table that nothing shows to come from the student's own starting weights.
OTHER_WEIGHTS = _(
    "Make the table on the CPU: a GPU or another version of PyTorch may draw other weights from "
    "the same seed."
)


def logits_for_probabilities(
    rows: Sequence[Row], figures: Sequence[Mapping[str, Sequence[float]]]
) -> Text | None:
    columns = [name for name in figures[0] if name != "final_loss"]
    are_logits = [
        PROBABILITY.allows(float(sigmoid(np.array(row[name].real()))), right[name][0])
        for row, right in zip(rows, figures, strict=True)
        for name in columns
    ]
    if not columns or np.mean(are_logits) <= 0.75:
        return None
    named = listed(f"`{name}`" for name in columns)
    return _("The columns {named} hold logits. Put them through `torch.sigmoid`.", named=named)


def other_steps(rows: Sequence[Row], runs: Sequence[Run], recipe: Recipe) -> Text | None:
    steps = runs[0].steps
    longer = replay_all([run.start for run in runs], recipe, max(2000, 2 * steps))
    typed = np.array([[row["final_loss"].real()] for row in rows])
    errors = abs(np.array([run.losses for run in longer]) - typed) / np.maximum(typed, 1e-4)
    by_step = np.quantile(errors, 0.75, axis=0)  # a stuck run fits any number of steps
    found = round(int(by_step.argmin()) + 1, -1)
    if by_step.min() < 0.01 and abs(found - steps) > 10:
        return _(
            "These losses are those of runs of about {found} steps. Your handout asks for {steps}.",
            found=found,
            steps=steps,
        )
    return None
