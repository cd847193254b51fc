"""The handout's examples, and the form of `runs.csv`."""

from functools import partial

from grader.checks import Files, Numbers, Student, check
from grader.checks.experiments import expect_zero_is_a_seed
from grader.checks.networks import expect_repeatable

from . import task


@check("model")
def test_model_of_the_example(student: Student) -> None:
    """`build_model(2, 0)` is a 2→2→1 Tanh model that returns logits."""
    task.expect_model(student, task.NARROW, 0)


@check("reproducible")
def test_same_seed_twice(student: Student) -> None:
    """`build_model(2, 0)` gives the same weights every time."""
    build = partial(task.build, student, task.NARROW)
    expect_zero_is_a_seed(lambda seed: expect_repeatable(partial(build, seed), "unseeded-init"))


@check("training")
def test_curve_of_the_example(student: Student, variant: Numbers) -> None:
    """From the weights in the handout, `train` gives the losses in the handout."""
    experiment = task.experiment_of(student, variant)
    experiment.expect_example((task.NARROW, 0), task.EXAMPLE_WEIGHTS, task.ACTIVATION, steps=8)


@check("run-table")
def test_table_is_complete(student: Student, files: Files, variant: Numbers) -> None:
    """`runs.csv` has a row for both widths with each seed, and `solved` follows from the loss."""
    table = task.read_table(files)
    table.expect_every_run(task.keys_of(student, variant))
    task.expect_solved_to_follow(table)
