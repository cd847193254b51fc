"""`run`, whether every row of `runs.csv` comes from it, and the choice made from those rows."""

from contextlib import suppress

import numpy as np
import pytest

from grader.checks import (
    Answer,
    Array,
    Files,
    Numbers,
    Report,
    Student,
    SubmissionError,
    _,
    as_model,
    check,
    depends_on,
    fail,
    hold_out,
    watching,
    wrong_answer,
)
from grader.checks.networks import expect_architecture, read_mlp
from hw09.data import read_data
from hw09.hidden_direction import expect_downhill
from hw09.hidden_figures import COLUMNS, expect_column, figure_of
from hw09.hidden_labels import short_run_on_own_labels
from hw09.hidden_reruns import Experiment
from hw09.hidden_selection import winners
from hw09.hidden_steps import expect_no_step_off
from hw09.protocol import (
    CONFIGS,
    MOST_SEEDS,
    expect_given,
    read_config,
    read_rule,
    read_seeds,
    read_steps,
    read_table,
    read_widths,
)


@pytest.fixture(scope="session")
def experiment(student: Student, files: Files, variant: Numbers) -> Experiment:
    with depends_on("protocol"):
        answers = files.answers()
        expect_given(answers, variant)
        widths = {config: read_widths(answers[config]) for config in CONFIGS}
        seeds, steps = read_seeds(answers)[:MOST_SEEDS], read_steps(answers)
    with depends_on("task"):
        return Experiment(student, read_data(student), widths, seeds, steps)


@check("run-table")
def test_run_trains_the_right_model(experiment: Experiment) -> None:
    """`run` trains a ReLU logit model of the given widths from its seed, on `train` alone."""
    seed, at = experiment.seeds[0], experiment.student.run
    train, val, test = experiment.data.values()
    hold_out(val.points, test.points, unless_in=train.points)
    with watching(all_weights=True):
        models = {config: experiment.short_run(config, seed) for config in CONFIGS}
    for config, model in models.items():
        if np.isfinite(experiment.outputs(model)).all():  # a diverged run has no weights to read
            mlp = read_mlp(model, 2, "relu")
            expect_architecture(mlp, experiment.widths[config], "relu", model)

    short = experiment.outputs(models["wide"])
    experiment.expect_repeatable()
    other = short_run_on_own_labels(experiment, "wide", seed + 1)
    if np.array_equal(short, experiment.outputs(other)):
        hint = _(
            "Print the starting weights for two seeds. They should be drawn from `seed`, but the "
            "last seed that was set decides them, even one set by `make_data`."
        )
        fail(_("Two different seeds give the very same model."), at=at, hint=hint)
    if ignores_steps(experiment, seed, short):
        hint = _(
            "Update the weights `steps` times, and only then return the model that you updated."
        )
        fail(_("The model is the same however many `steps` it is given."), at=at, hint=hint)
    expect_no_step_off(experiment)
    expect_downhill(experiment, models.values())


@check("run-table")
@pytest.mark.parametrize("column", COLUMNS)
def test_table_reproduces(
    experiment: Experiment, files: Files, column: str, report: Report
) -> None:
    """Every `{column}` in `runs.csv` reproduces from `run`."""
    report.figure(experiment.drawing())
    expect_column(experiment, read_table(files), column)


@check("selection", guessable=True)
def test_selected_by_validation_loss(answers: Answer, files: Files, experiment: Experiment) -> None:
    """`selected` is the network that your rule picks from `val_loss`."""
    selected, rule = read_config(answers["selected"]), read_rule(answers)
    with depends_on("run-table"):
        table = read_table(files)
        losses = table.figures("val_loss")
        picks = winners(losses, rule)
    with suppress(SubmissionError):  # a table may hold more seeds than the protocol names
        picks |= winners({run: losses[run] for run in experiment.runs if run in losses}, rule)
    if selected not in picks:
        on_test = False
        with suppress(SubmissionError):
            errors = {run: 1 - right for run, right in table.figures("test_accuracy").items()}
            on_test = {selected} in (winners(errors, rule), winners(errors, "mean"))
        why = _("Apply `{rule}` to each network's `val_loss`: the lower one wins.", rule=rule)
        wrong_answer(answers["selected"], why, "selected-on-test" if on_test else None)

    # A choice that the runs here do not bear out is only as good as the table behind it.
    with depends_on("run-table"):
        reruns = {run: figure_of(experiment, run, "val_loss") for run in experiment.runs}
        if selected not in winners(reruns, rule):
            expect_column(experiment, table, "val_loss")


def ignores_steps(experiment: Experiment, seed: int, short: Array) -> bool:
    """An optimiser that has converged may stand still, so it takes a run of no steps to tell."""
    if np.array_equal(short, experiment.logits(("wide", seed))["train"]):
        with suppress(SubmissionError):  # `run` need not cope with 0
            untrained = experiment.student.run(experiment.widths["wide"], seed, 0)
            if untrained is None:  # its only `return` is inside the loop
                return True
            return np.array_equal(short, experiment.outputs(as_model(untrained)))
    return False
