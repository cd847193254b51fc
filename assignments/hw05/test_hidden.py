"""Widths, seeds and weights that the student has not seen, and every row of `runs.csv`."""

from functools import partial

import pytest

from grader.checks import Draw, Files, Numbers, Report, Student, check, depends_on
from grader.checks.experiments import draw_runs
from grader.checks.networks import expect_random_start, expect_repeatable

from . import task


@pytest.fixture(scope="session")
def experiment(student: Student, variant: Numbers) -> task.Runs:
    return task.experiment_of(student, variant)


@check("model")
def test_any_width(student: Student, variant: Numbers) -> None:
    """`build_model` gives a 2→hidden→1 Tanh model that returns logits, at any width."""
    for hidden in (task.NARROW, variant["wide"], 3, 5):
        task.expect_model(student, hidden, 137 * hidden)


@check("reproducible")
def test_seed_decides_the_start(student: Student, variant: Numbers, experiment: task.Runs) -> None:
    """The start depends on `seed` alone, and differs from seed to seed and from unit to unit."""
    for hidden in (task.NARROW, variant["wide"]):
        expect_random_start(partial(task.build, student, hidden))
        own = [seed for width, seed in experiment.keys if width == hidden]
        task.expect_own_start_for_each_seed(student, hidden, own)


@check("training")
def test_own_runs(experiment: task.Runs, report: Report) -> None:
    """In your own runs, the losses and the trained weights follow the recipe to the last step."""
    experiment.expect_follows_recipe(report)


@check("training")
def test_any_start(experiment: task.Runs, draw: Draw) -> None:
    """`train` follows the recipe from any weights, with a new Adam on every call."""
    experiment.expect_any_start((draw.randint(3, 7), 0), draw)


@check("run-table")
def test_table(
    student: Student, files: Files, variant: Numbers, experiment: task.Runs, report: Report
) -> None:
    """Your code reproduces every row of `runs.csv`, whether its run was solved or not."""
    draw_runs(experiment, report, task.SOLVED)
    table, keys = task.read_table(files), task.keys_of(student, variant)
    with depends_on("reproducible"):
        expect_repeatable(lambda: experiment.build(keys[0]), "unseeded-init")
    with depends_on("training"):
        experiment.expect_own_table(table)
    experiment.expect_rows(table, report)
    task.expect_solved_to_follow(table)
