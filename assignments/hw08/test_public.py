"""The form of the data, the models, the records and `answers.yaml`."""

from contextlib import suppress

import numpy as np

from common.line_network import curve, spread, window
from grader.checks import (
    Answer,
    Array,
    Example,
    Numbers,
    Part,
    Report,
    Student,
    SubmissionError,
    Text,
    _,
    check,
    fail,
    show,
)
from grader.checks.networks import Mlp, same_weights
from grader.figures import Mark, Plot, Points
from hw08 import task


@check("data-and-witness")
def test_form_of_the_data(student: Student, variant: Numbers, report: Report) -> None:
    """`X` and `Y` are samples with distinct inputs, and they and `WITNESS` have the right size."""
    x, y = task.read_data(student, variant)
    marks: list[Mark] = [Points([*x.ravel().tolist()], [*y.tolist()], _("Your samples"), "b")]
    with suppress(SubmissionError):  # the samples are worth drawing without it
        inputs = spread(*window(x.ravel(), margin=0.1))
        marks.insert(0, curve(task.read_witness(student, variant), inputs, _("Your witness")))
    report.figure(
        Plot(_("Your data and your witness"), marks, Text.verbatim("x"), Text.verbatim("y"))
    )
    task.expect_samples(x, y, variant)
    task.read_witness(student, variant)


@check("starts")
def test_models(student: Student, variant: Numbers) -> None:
    """`build_model` gives the handout's ReLU model for `"active"` and for `"dead"`."""
    for state in task.STATES:
        task.build(student, state).expect_architecture([1, variant["units"], 1], "relu")


@check("records")
def test_first_records(student: Student, variant: Numbers) -> None:
    """`train` returns a record for each step, starting from the untrained model's loss."""
    x, y = task.data_to_use(student, variant)
    network = task.build_to_use(student, "active")
    rate = task.read_rate(student)
    losses = task.train(student, network.model, 3)["loss"]
    start, end = network.start, network.weights()
    # A start that fits already, or whose errors cancel, may have nowhere to go.
    first_move = abs(np.mean(start(x).ravel() - y)) * rate
    if first_move > 1e-4 * max(1, abs(start.flat).max()) and same_weights(end, start):
        fail(_("`train` left every weight of the model as it was."), at=student.train)
    if is_loss_of(start, losses[0], x, y):
        return
    if is_loss_of(end, losses[-1], x, y):
        message = _("Each `loss` is taken after its step's update.")
        fail(message, at=student.train, hint=_("Take each before its update."), credit=0.5)
    example = Example("train(build_model('active'), 3)", show(losses[0]), show(mse(start, x, y)))
    message = _("The first `loss` is not the MSE of the untrained model.")
    hint = hint_on_loss(losses[0], start(x).ravel() - y)
    fail(message, at=student.train, example=example, hint=hint)


@check("conclusions")
def test_conclusions_are_filled_in(answers: Answer, part: Part) -> None:
    """`answers.yaml` has its four numbers, and one of the three causes."""
    for state in task.STATES:
        with part():
            answers["final_loss"][state].real()
    for name in ("dead_floor", "dead_hidden_gradient"):
        with part():
            answers[name].number()
    with part():
        task.read_cause(answers["cause"])


def mse(mlp: Mlp, x: Array, y: Array) -> float:
    return float(np.mean((mlp(x).ravel() - y) ** 2))


def hint_on_loss(loss: float, errors: Array) -> Text | None:
    right = np.mean(errors**2)
    others = [
        (right / 2, _("It is half of the MSE. Leave out the factor of 1/2.")),
        (np.sqrt(right), _("It is the square root of the MSE.")),
        (np.mean(abs(errors)), _("It is the mean absolute error. Square the errors.")),
    ]
    hints = [hint for other, hint in others if np.isclose(loss, other, rtol=1e-4, atol=0)]
    return hints[0] if len(hints) == 1 else None


def is_loss_of(mlp: Mlp, loss: float, x: Array, y: Array) -> bool:
    """Float32 rounds an output in proportion to the terms that it adds up, however they cancel."""
    rounding = 3e-7 * mlp.with_flat(abs(mlp.flat))(abs(x)).max()
    right = mse(mlp, x, y)
    margin = 1e-4 + 1e-3 * right + rounding * (2 * np.sqrt(right) + rounding)
    return bool(np.isfinite(right) and abs(loss - right) <= margin)
