"""`train` and `answers.yaml`, checked by replaying the training from the student's own starts."""

from contextlib import suppress
from functools import partial

import pytest

from grader.checks import (
    Answer,
    Blocked,
    Draw,
    Numbers,
    Part,
    Report,
    Student,
    SubmissionError,
    _,
    check,
    depends_on,
    expect_typed,
    fail,
    is_close,
    wrong_answer,
)
from grader.checks.experiments import loss_of, not_reproduced
from grader.checks.networks import expect_repeatable
from hw08 import task
from hw08.hidden_experiment import TwoRuns, functions_figure, records_figure, two_runs
from hw08.hidden_records import (
    expect_counted_in_each_step,
    expect_zero_is_inactive,
    refuse_misread_figure,
)
from hw08.hidden_setup import expect_active, expect_bent, expect_dead


@pytest.fixture(scope="session")
def runs(student: Student, variant: Numbers) -> TwoRuns:
    with depends_on("records"):
        return two_runs(student, variant)


@check("records")
def test_own_runs(runs: TwoRuns, report: Report) -> None:
    """From both of your starts, the records and the trained weights follow the recipe."""
    refuse_misread_figure(runs)
    runs.expect_follows_recipe(report)


@check("records")
def test_active_run_learns(student: Student, runs: TwoRuns, report: Report) -> None:
    """The active run's last loss is under half of `dead_floor`."""
    run, right, goal = runs.in_full("active"), runs.right["active"], runs.recipe.y.var() / 2
    with suppress(SubmissionError, Blocked):  # the dead run may fail by itself
        report.figure(records_figure(runs))
        report.figure(functions_figure(runs))
    if run.losses[-1] < goal and loss_of(run.end, runs.recipe) < goal:
        return
    is_sound = not runs.fault
    if is_sound and any(other.losses[-1] < goal for other in (run, *runs.elsewhere("active"))):
        return  # rounding decides, and it may have gone the other way on the student's machine
    with depends_on("data-and-witness"):
        expect_bent(runs.recipe.x, runs.recipe.y)
    with depends_on("starts"):
        expect_active(runs.build("active"), runs.recipe.x)
    message = _(
        "The active run ends at a loss of {loss}, which is not under half of `dead_floor`.",
        loss=f"{max(run.losses[-1], loss_of(run.end, runs.recipe)):.4g}",
    )
    if not is_sound and right.losses[-1] < goal:
        fail(message, at=student.train, hint=_("Your start and rate would do. Fix `train` first."))
    fail(message, mistake="active-does-not-learn")


@check("records")
def test_any_start(runs: TwoRuns, draw: Draw) -> None:
    """`train` follows the recipe from any weights, and a unit at exactly 0 is inactive."""
    runs.expect_any_start("active", draw, task.FIGURES)
    expect_zero_is_inactive(runs)
    expect_counted_in_each_step(runs)


@check("conclusions")
def test_final_losses(answers: Answer, runs: TwoRuns, part: Part, report: Report) -> None:
    """Both final losses reproduce from your code."""
    for state in task.STATES:
        with part():
            expect_final_loss(answers["final_loss"][state], runs, state, report)


@check("conclusions")
def test_dead_floor(student: Student, answers: Answer, variant: Numbers) -> None:
    """`dead_floor` is the lowest loss that the dead start can reach."""
    answer = answers["dead_floor"]
    typed, y = answer.number(), task.data_to_use(student, variant)[1]
    if is_close(typed, y.var()):
        return
    others = [
        (y.var(ddof=1), _("That is what dividing by `n - 1` gives."), "sample-variance"),
        (y.mean(), _("That is the best constant to output. What is its MSE on your `Y`?"), None),
        (y.std(), _("That is what you get if you take the square root of the loss."), None),
    ]
    matching = [(why, mistake) for value, why, mistake in others if is_close(typed, value)]
    if len(matching) == 1:
        wrong_answer(answer, *matching[0])
    why = _("A dead network outputs a constant. Find the best one, and then its MSE on your `Y`.")
    wrong_answer(answer, why)


@check("conclusions", guessable=True)
def test_dead_gradient(answers: Answer, variant: Numbers, request: pytest.FixtureRequest) -> None:
    """You know what gradient reaches the hidden layer of the dead start."""
    answer = answers["dead_hidden_gradient"]
    if is_close(answer.number(), 0):
        return
    student: Student = request.getfixturevalue("student")  # the right answer needs no code
    try:
        expect_dead(task.build_to_use(student, "dead"), task.data_to_use(student, variant)[0])
    except SubmissionError:  # a start that is not dead has cost its points already
        with depends_on("records"):
            model = task.build(student, "dead").model
            own = task.train(student, model, variant["steps"])["grad_norm"]
        if is_close(answer.number(), own[0]) or is_close(answer.number(), own[-1]):
            return
    wrong_answer(answer, _("Follow the chain rule back through the ReLU."))


@check("conclusions", guessable=True)
def test_cause(answers: Answer) -> None:
    """You name the cause that your evidence establishes."""
    answer, why = answers["cause"], _("Which causes does your evidence rule out?")
    unproved = {"failure-taken-as-proof": ["capacity", "implementation"]}
    expect_typed(answer, task.read_cause(answer), ["optimisation"], why, unproved)


def expect_final_loss(answer: Answer, runs: TwoRuns, state: str, report: Report) -> None:
    answer.real()  # an entry that cannot be read is this item's own fault
    with depends_on("records"):
        is_wrong = runs.unreproduced(state, {"final_loss": answer}, report)
    if is_wrong:
        with depends_on("starts"):
            expect_repeatable(partial(runs.build, state))
        not_reproduced(answer)
