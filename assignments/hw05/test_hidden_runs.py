"""`train` and `runs.csv`, checked by replaying the training from the student's own weights."""

from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from common.logits import CORNERS, XOR
from grader.checks import (
    CheckFailure,
    Draw,
    Files,
    Numbers,
    Report,
    Student,
    SubmissionError,
    _,
    check,
    depends_on,
)
from grader.checks.experiments import (
    Experiment,
    Margin,
    Recipe,
    Run,
    Slip,
    expect_rows,
    loss_of,
    losses_of,
)
from grader.checks.networks import expect_repeatable, sigmoid
from hw05 import task
from hw05.hidden_drawings import draw_runs
from hw05.hidden_table import slip_behind

TenRuns = Experiment[tuple[int, int]]  # by width and seed

RECIPE = Recipe(CORNERS, XOR, "bce", "adam", 0.05)
TOLERANCES = {"final_loss": Margin(1e-4, 0.05)} | dict.fromkeys(task.PROBABILITIES, Margin(0.02))
WRONG_LABELS = [
    Slip({"y": np.array(y)}, _("The labels are `{found}`.", found=list(y)), "wrong-labels")
    for y in [*product((0, 1), repeat=4), (-1, 1, 1, -1)]
]


def figures_of(run: Run) -> dict[str, list[float]]:
    """The values that each column may hold for this run."""
    outputs = run.end(CORNERS).ravel()
    # A model that returns probabilities may or may not have had them squashed again.
    readings = [sigmoid(outputs), *[outputs] * (run.end.output_activation == "sigmoid")]
    figures = {name: [p[index] for p in readings] for index, name in enumerate(task.PROBABILITIES)}
    return {"final_loss": [loss_of(run.end, RECIPE), run.losses[-1]], **figures}


@pytest.fixture(scope="session")
def experiment(student: Student, variant: Numbers) -> TenRuns:
    seeds = [0, 1, 2, 3, 4]
    with suppress(SubmissionError):  # `SEEDS` counts towards the table alone
        seeds = task.read_seeds(student, variant)
    return Experiment(
        student,
        keys=task.runs_of(seeds, variant),
        build=lambda key: task.build(student, *key),
        records=losses_of,
        recipe=RECIPE,
        steps=variant["steps"],
        figures=figures_of,
        tolerances=TOLERANCES,
        slips=WRONG_LABELS,
    )


@check("training")
def test_own_runs(experiment: TenRuns, report: Report) -> None:
    """In your own runs, the losses and the trained weights follow the recipe to the last step."""
    experiment.expect_follows_recipe(report)


@check("training")
def test_any_start(experiment: TenRuns, draw: Draw) -> None:
    """`train` follows the recipe from any weights, with a new Adam on every call."""
    experiment.expect_any_start((draw.randint(3, 7), 0), draw)


@check("run-table")
def test_table(
    student: Student, files: Files, variant: Numbers, experiment: TenRuns, report: Report
) -> None:
    """Your code reproduces every row of `runs.csv`, whether its run was solved or not."""
    draw_runs(experiment, report)
    table = task.read_table(files)
    keys = task.runs_of(task.read_seeds(student, variant), variant)
    with depends_on("reproducible"):
        expect_repeatable(lambda: experiment.build(keys[0]), "unseeded-init")
    with depends_on("training"):
        experiment.expect_own_table(table)
    try:
        expect_rows(table, keys, lambda key, row: experiment.unreproduced(key, row, report))
    except CheckFailure as failure:
        if failure.mistake == "table-not-reproduced":
            failure.hint = slip_behind(table, experiment)
        raise
    task.expect_solved_to_follow(table)
