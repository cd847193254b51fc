"""Judges a training loop by replaying it in NumPy, and a table by whether its runs reproduce."""

from grader.checks.experiments.agreement import RECORD
from grader.checks.experiments.drawings import draw_runs
from grader.checks.experiments.experiment import Experiment
from grader.checks.experiments.records import as_seeds, losses_of, records_of, refuse_zero_loss
from grader.checks.experiments.replay import (
    Recipe,
    Run,
    loss_of,
    probabilities_of,
    replay,
    replay_all,
    replay_nudged,
)
from grader.checks.experiments.run_tables import (
    Margin,
    RunKey,
    RunTable,
    expect_rows,
    not_reproduced,
    read_runs,
    reproduces,
)
from grader.checks.experiments.seeding import expect_zero_is_a_seed
from grader.checks.experiments.training_check import TrainingCheck
from grader.checks.experiments.training_fault import Slip, left_unchanged, wrong_labels

__all__ = [
    "RECORD",
    "Experiment",
    "Margin",
    "Recipe",
    "Run",
    "RunKey",
    "RunTable",
    "Slip",
    "TrainingCheck",
    "as_seeds",
    "draw_runs",
    "expect_rows",
    "expect_zero_is_a_seed",
    "left_unchanged",
    "loss_of",
    "losses_of",
    "not_reproduced",
    "probabilities_of",
    "read_runs",
    "records_of",
    "refuse_zero_loss",
    "replay",
    "replay_all",
    "replay_nudged",
    "reproduces",
    "wrong_labels",
]
