"""The form of the data, the models, the records and `answers.yaml`."""

from contextlib import suppress

import numpy as np

from common.line_network import curve, spread, window
from common.shallow import same_weights
from grader.checks import (
    Answer,
    Part,
    Report,
    Student,
    SubmissionError,
    Text,
    _,
    check,
    expect,
    fail,
)
from grader.figures import Mark, Plot, Points
from hw08 import task


@check("data-and-witness")
def test_form_of_the_data(student: Student, report: Report) -> None:
    """`X` and `Y` are eight samples with distinct inputs, and `WITNESS` has four units."""
    x, y = task.read_data(student)
    marks: list[Mark] = [Points([*x.ravel().tolist()], [*y.tolist()], _("Your samples"), "b")]
    with suppress(SubmissionError):  # the samples are worth drawing without it
        inputs = spread(*window(x.ravel(), margin=0.1))
        marks.insert(0, curve(task.read_witness(student), inputs, _("Your witness")))
    report.figure(
        Plot(_("Your data and your witness"), marks, Text.verbatim("x"), Text.verbatim("y"))
    )
    task.expect_distinct(x)
    task.read_witness(student)


@check("starts")
def test_models(student: Student) -> None:
    """`build_model` gives a 1→4→1 ReLU model for `"active"` and for `"dead"`."""
    for state in task.STATES:
        task.build(student, state).expect_architecture([1, task.UNITS, 1], "relu")


@check("records")
def test_first_records(student: Student) -> None:
    """`train` returns a record for each step, starting from the untrained model's loss."""
    x, y = task.data_to_use(student)
    network = task.build_to_use(student, "active")
    rate = task.read_rate(student)
    first_loss = task.train(student, network, 3)["loss"][0]
    untrained = np.mean((network.start(x).ravel() - y) ** 2)
    expect(first_loss, untrained, "result[0]['loss']", atol=1e-4, rtol=1e-3)
    # A start that fits already, or whose errors cancel, may have nowhere to go.
    must_move = abs(np.mean(network.start(x).ravel() - y)) * rate > 1e-4
    if must_move and same_weights(network.weights(), network.start):
        fail(_("`train` left every weight of the model as it was."), at=student.train)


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
        answers["cause"].word(*task.CAUSES)
