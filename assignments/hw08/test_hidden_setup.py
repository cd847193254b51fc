"""The data, the witness and the two starts."""

from functools import partial

import numpy as np

from grader.checks import Numbers, Student, _, check, fail
from grader.checks.networks import expect_repeatable, same_weights
from hw08 import task
from hw08.hidden_setup import expect_active, expect_bent, expect_dead


@check("data-and-witness")
def test_witness(student: Student, variant: Numbers) -> None:
    """No straight line fits your samples, and your witness does."""
    x, y = task.read_data(student, variant)
    task.expect_samples(x, y, variant)
    expect_bent(x, y)
    witness = task.read_witness(student, variant)
    if not (error := witness.mse(x.ravel(), y)) < 1e-6:
        outputs = witness.outputs(x.ravel())
        worst = np.argmax(abs(outputs - y))
        message = _(
            "The witness has an MSE of {error}. At x = {x} it gives {found}, but `Y` has {y}.",
            error=f"{error:.3g}",
            x=f"{x[worst, 0]:.6g}",
            found=f"{outputs[worst]:.6g}",
            y=f"{y[worst]:.6g}",
        )
        fail(message, mistake="witness-does-not-fit", credit=0.5)


@check("starts")
def test_active_start(student: Student, variant: Numbers) -> None:
    """In the active start, each unit fires on some sample."""
    expect_active(task.build_to_use(student, "active"), task.data_to_use(student, variant)[0])


@check("starts")
def test_dead_start(student: Student, variant: Numbers) -> None:
    """In the dead start, every pre-activation is negative."""
    expect_dead(task.build_to_use(student, "dead"), task.data_to_use(student, variant)[0])


@check("starts")
def test_fair_comparison(student: Student, variant: Numbers) -> None:
    """Each start is the same on every call, and only their hidden layers differ."""
    active, dead = (
        expect_repeatable(partial(task.build_to_use, student, state)) for state in task.STATES
    )
    for network in (active, dead):
        network.expect_architecture([1, variant["units"], 1], "relu")
    one, other = (network.start.layers[1] for network in (active, dead))
    for a, b, message in (
        (one.weight, other.weight, _("The two starts have different output weights.")),
        (one.bias, other.bias, _("The two starts have different output biases.")),
    ):
        if not np.allclose(np.asarray(a), np.asarray(b), 1e-6, 1e-9):
            hint = _(
                "Only their hidden layers may differ. Even with one seed, a random draw that only "
                "one start makes changes every later draw. Create the output layer before the "
                "starts part ways, and then leave it alone."
            )
            fail(message, at=student.build_model, hint=hint)
    if same_weights(active.start, dead.start):
        fail(_("The two starts are one and the same."), at=student.build_model)
