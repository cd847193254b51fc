"""The handout's examples, and the form of `runs.csv`."""

import numpy as np

from grader.checks import Files, Numbers, Student, _, check, expect, fail, matches
from grader.checks.experiments import losses_of, refuse_zero_loss
from grader.checks.networks import expect_repeatable, same_weights
from hw05 import task

EXAMPLE_WEIGHTS = np.array([0.5, -0.4, 0.3, 0.8, 0.1, -0.2, 0.7, -0.6, 0.4])
EXAMPLE_LOSSES = np.array([0.7337, 0.7198, 0.7095, 0.7024, 0.6979, 0.6951, 0.6933, 0.692])


@check("model")
def test_model_of_the_example(student: Student) -> None:
    """`build_model(2, 0)` is a 2→2→1 Tanh model that returns logits."""
    task.expect_xor_model(student, 2, 0)


@check("reproducible")
def test_same_seed_twice(student: Student) -> None:
    """`build_model(2, 0)` gives the same weights every time."""
    expect_repeatable(lambda: task.build(student, 2, 0), "unseeded-init")


@check("training")
def test_curve_of_the_example(student: Student) -> None:
    """From the weights in the handout, `train` gives the losses in the handout."""
    network = task.build(student, 2, 0)
    start = network.load_example(EXAMPLE_WEIGHTS, "tanh")
    losses = losses_of(student, network.model, 8)["loss"]
    if not start:  # a wrong model has its own item, and may still be trained in the right way
        return
    refuse_zero_loss(losses, student.train)
    if same_weights(network.weights(), start):
        fail(_("`train` left every weight of the model as it was."), at=student.train)
    if matches(losses[:-1], EXAMPLE_LOSSES[1:], atol=2.5e-4, rtol=0):
        message = _("Your losses are the handout's, one step ahead.")
        fail(message, at=student.train, hint=_("Take each before its update."), credit=0.5)
    expect(losses.round(4), EXAMPLE_LOSSES, "losses", at=student.train, atol=2.5e-4, rtol=0)


@check("run-table")
def test_table_is_complete(student: Student, files: Files, variant: Numbers) -> None:
    """`runs.csv` has a row for both widths with each seed, and `solved` follows from the loss."""
    table = task.read_table(files)
    table.expect_every_run(task.runs_of(task.read_seeds(student, variant), variant))
    task.expect_solved_to_follow(table)
