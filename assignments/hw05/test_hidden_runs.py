"""`train` and `runs.csv`, checked by replaying the training from the student's own weights."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

import pytest

from common.logits import CORNERS
from common.mlp import sigmoid
from common.run_tables import Tolerance, expect_rows, first_miss
from common.shallow import expect_repeatable
from grader.checks import (
    Answer,
    Blocked,
    Draw,
    Files,
    Report,
    Student,
    SubmissionError,
    Text,
    _,
    check,
    depends_on,
)
from hw05 import task
from hw05.hidden_drawings import decision_regions, loss_curves
from hw05.hidden_experiment import RECIPE, Key, TenRuns
from oracles.agreement import PROBABILITY
from oracles.replay import Run, loss_of
from oracles.training_check import Fault

MISTAKES = (
    "missing-zero-grad",
    "sigmoid-before-logits-loss",
    "wrong-labels",
    "wrong-loss",
    "wrong-learning-rate",
)
TOLERANCES = {"final_loss": Tolerance(1e-4, 0.05)} | dict.fromkeys(task.PROBABILITIES, PROBABILITY)


@pytest.fixture(scope="session")
def experiment(student: Student) -> TenRuns:
    return TenRuns(student)


@check("training")
def test_own_runs(student: Student, experiment: TenRuns, report: Report) -> None:
    """In your own runs, the losses and the trained weights follow the recipe to the last step."""
    if found := experiment.early_fault or experiment.late_fault(*experiment.extremes()):
        (hidden, seed), fault = found
        which = _(
            "`build_model({hidden}, {seed})` was trained for {steps} steps.",
            hidden=hidden,
            seed=seed,
            steps=fault.run.steps,
        )
        report.figure(fault.figure(which))
        fail_with(fault, which, student)


@check("training")
def test_any_start(student: Student, experiment: TenRuns, draw: Draw) -> None:
    """`train` follows the recipe from any weights, with a new Adam on every call."""
    key, steps = (draw.randint(3, 7), 0), draw.randint(12, 18)
    used = experiment.build(key)
    like = experiment.start_of(used)
    training_check = experiment.training_check(key, seed=draw.getrandbits(64))
    if fault := training_check.fault_from_calm(like, steps, ["loss"]):
        fail_with(fault, _("Your model was given other starting weights."), student)
    experiment.observe(used, like, 3)
    training_check = replace(training_check, train=partial(experiment.observe, used))
    if fault := training_check.fault_from_calm(like, 5, ["loss"]):
        which = _("`train` was called a second time on one model, which needs a new Adam.")
        fault.fail(which, student.train, ())


@check("run-table")
def test_table(student: Student, files: Files, experiment: TenRuns, report: Report) -> None:
    """Every row of `runs.csv` reproduces, whether its run was solved or not."""
    try:
        table = task.read_table(files)
        keys = task.runs_of(task.read_seeds(student))
        expect_rows(table, keys, lambda key, row: unreproduced(experiment, key, row, report))
    finally:
        draw_runs(experiment, report)


def fail_with(fault: Fault, which: Text, student: Student) -> NoReturn:
    """Right training earns half, if its losses are merely recorded too late."""
    fault.fail(which, student.train, MISTAKES, credit=0.5 if fault.is_only_late else 0)


def unreproduced(experiment: TenRuns, key: Key, row: Answer, report: Report) -> Answer | None:
    """The first figure that no honest run gives. Cheap evidence comes first.

    A table is right if it was made by the recipe, or by the student's code with all its faults.
    """

    def miss(run: Run) -> Answer | None:
        return first_miss(row, figures_of(run), TOLERANCES)

    if not miss(experiment.right[key]):
        return None
    with depends_on("reproducible"):
        expect_repeatable(partial(experiment.build, key), "unseeded-init")
    with depends_on("training"):
        if not miss(experiment.outcome(key)):
            return None
        if not (cell := miss(experiment.in_full(key))):
            return None
        if all(ends_alike(run, experiment.in_full(key)) for run in experiment.elsewhere(key)):
            return cell
    report.note(
        _(
            "The run with {hidden} units and seed {seed} is so sensitive to rounding that it ends "
            "differently from machine to machine. Its row is accepted as it stands.",
            hidden=key[0],
            seed=key[1],
        )
    )
    return None


def figures_of(run: Run) -> dict[str, list[float]]:
    """The values that each column may hold for this run."""
    outputs = run.end(CORNERS).ravel()
    # A model that returns probabilities may or may not have had them squashed again.
    readings = [sigmoid(outputs), *[outputs] * (run.end.output_activation == "sigmoid")]
    figures = {name: [p[index] for p in readings] for index, name in enumerate(task.PROBABILITIES)}
    return {"final_loss": [run.losses[-1], loss_of(run.end, RECIPE)], **figures}


def ends_alike(a: Run, b: Run) -> bool:
    found, other = figures_of(a), figures_of(b)
    return all(TOLERANCES[name].allows(found[name][0], other[name][0]) for name in TOLERANCES)


def draw_runs(experiment: TenRuns, report: Report) -> None:
    with suppress(SubmissionError, Blocked):  # code that cannot run has its own message
        runs = {key: experiment.outcome(key) for key in experiment.keys}
        report.figure(loss_curves(runs))
        report.figure(decision_regions(runs))
