"""The handout's examples, and the form of `runs.csv`."""

import numpy as np

from common.logits import SOLVED
from common.shallow import expect_repeatable
from grader.checks import Files, Student, _, check, expect, fail, matches
from hw05 import task

EXAMPLE_WEIGHTS = np.array([0.5, -0.4, 0.3, 0.8, 0.1, -0.2, 0.7, -0.6, 0.4])
EXAMPLE_LOSSES = np.array([0.7337, 0.7198, 0.7095, 0.7024, 0.6979, 0.6951, 0.6933, 0.692])


@check("model")
def test_model_of_the_example(student: Student) -> None:
    """`build_model(2, 0)` is a 2→2→1 Tanh model that returns logits."""
    task.expect_xor_model(task.build(student, 2, 0), 2)


@check("reproducible")
def test_same_seed_twice(student: Student) -> None:
    """`build_model(2, 0)` gives the same weights every time."""
    expect_repeatable(lambda: task.build_to_train(student, 2, 0), "unseeded-init")


@check("training")
def test_curve_of_the_example(student: Student) -> None:
    """From the weights in the handout, `train` gives the losses in the handout."""
    network = task.build_to_train(student, 2, 0)
    mlp = network.start
    fits_example = (mlp.flat.size, mlp.activation, mlp.output_activation) == (9, "tanh", "none")
    if fits_example:  # a wrong model has its own item, and may still be trained in the right way
        network.load(mlp := mlp.with_flat(EXAMPLE_WEIGHTS))
    losses = task.train(student, network, len(EXAMPLE_LOSSES))
    if not fits_example:
        return
    is_late = matches(losses[:-1], EXAMPLE_LOSSES[1:], atol=2.5e-4, rtol=0)
    if not is_late:
        hint = _("The model was first given the weights of the worked example.")
        expect(losses.round(4), EXAMPLE_LOSSES, hint=hint, atol=2.5e-4, rtol=0)
    if np.allclose(network.weights().flat, mlp.flat, atol=1e-3):
        fail(_("`train` left every weight of the model as it was."), at=student.train)
    if is_late:
        message = _("Your losses are the handout's, one step ahead. Take each before its update.")
        fail(message, at=student.train, credit=0.5)


@check("run-table")
def test_table_is_complete(student: Student, files: Files) -> None:
    """`runs.csv` has a row for both widths with each of your five seeds."""
    table = task.read_table(files)
    table.expect_every_run(task.runs_of(task.read_seeds(student)))


@check("run-table")
def test_solved_follows_from_the_loss(files: Files) -> None:
    """In every row, `solved` says whether `final_loss` is under 0.02."""
    for row in task.read_table(files).rows.values():
        loss, solved = row["final_loss"].real(), row["solved"].boolean()
        may_be_rounded_up = loss == SOLVED
        if solved != (loss < SOLVED) and not may_be_rounded_up:
            message = _(
                "`solved` is `{solved}` in a row whose `final_loss` is `{loss}`.",
                solved=row["solved"].text,
                loss=row["final_loss"].text,
            )
            fail(message, at=row, hint=_("A run is solved if its final loss is under 0.02."))
