"""Says what a table that does not reproduce holds instead, if that can be told."""

import numpy as np

from common.logits import CORNERS
from grader.checks import Text, _
from grader.checks.experiments import Experiment, Margin, RunTable, replay_all, reproduces
from hw05.task import PROBABILITIES

LOGIT = Margin(0.05, 0.02)
MOST_STEPS = 2000


def slip_behind(table: RunTable, experiment: Experiment[tuple[int, int]]) -> Text | None:
    """Advice on a slip that explains most of the rows."""
    rows = {key: table.rows[key] for key in experiment.keys if key in table.rows}
    if not experiment.own_recipe:
        return None
    are_logits = [
        reproduces(row[name], logit, LOGIT)
        for key, row in rows.items()
        for name, logit in zip(
            PROBABILITIES, experiment.outcome(key).end(CORNERS).ravel(), strict=True
        )
    ]
    if np.mean(are_logits) > 0.75:
        return _("The `p` columns hold logits. Put them through `torch.sigmoid`.")

    runs = replay_all([experiment.starts[key] for key in rows], experiment.own_recipe, MOST_STEPS)
    typed = np.array([[row["final_loss"].real()] for row in rows.values()])
    errors = abs(np.array([run.losses for run in runs]) - typed) / np.maximum(typed, 1e-4)
    by_step = np.quantile(errors, 0.75, axis=0)  # a stuck run fits any number of steps
    found = round(int(by_step.argmin()) + 1, -1)
    if by_step.min() < 0.01 and abs(found - experiment.steps) > 10:
        return _(
            "These losses are those of runs of about {found} steps. Your handout asks for {steps}.",
            found=found,
            steps=experiment.steps,
        )
    return None
