"""`observations.csv` and `answers.yaml`."""

from contextlib import suppress
from functools import partial

import numpy as np

from common.by_hand import expect_typed
from common.run_tables import expect_rows
from common.shallow import expect_repeatable
from grader.checks import (
    Answer,
    Blocked,
    Files,
    Part,
    Report,
    Student,
    SubmissionError,
    _,
    as_integer,
    check,
    depends_on,
)
from hw06 import task
from hw06.hidden_probe import Observation, gradients_figure, outputs_figure, right_probe
from hw06.hidden_table import fail_column, wrong_columns


@check("observations")
def test_observations(student: Student, files: Files, report: Report) -> None:
    """Every row of `observations.csv` reproduces from `SEED` on the fixed batch."""
    seed = as_integer(student.SEED, "SEED")
    own = own_observations(student, seed)
    if own:
        first_calls = {scheme: calls[0] for scheme, calls in own.items()}
        report.figure(outputs_figure(first_calls))
        report.figure(gradients_figure(first_calls))
    table = task.read_table(files)
    # A row may report the truth, or what the student's own `probe` makes of it.
    sources = {
        scheme: [*own.get(scheme, []), right_observation(student, scheme, seed)]
        for scheme in task.SCHEMES
    }
    wrong = {
        (scheme, unit): wrong_columns(table.row(scheme, unit), unit, sources[scheme])
        for scheme, unit in task.ROWS
        if (scheme, unit) in table.rows
    }
    with depends_on("controlled"):
        for scheme in sorted({scheme for (scheme, _unit), names in wrong.items() if names}):
            expect_repeatable(partial(task.build_to_use, student, scheme, seed))
    first_cells = {key: table.rows[key][names[0]] for key, names in wrong.items() if names}
    columns = {name for names in wrong.values() for name in names}
    if len(columns) == 1 and len(wrong) == len(task.ROWS):
        fail_column(table, columns.pop(), [*first_cells.values()], sources)
    expect_rows(table, task.ROWS, lambda key, _row: first_cells.get(key), dropped=None)


@check("conclusions", guessable=True)
def test_diagnosis(answers: Answer, part: Part) -> None:
    """You can tell the symmetric start from the saturated one."""
    for name, right, other, why in (
        ("symmetric", "zeros", "large", _("Which scheme has four equal rows in your table?")),
        ("saturated", "large", "zeros", _("Compare `saturated_fraction` between the schemes.")),
    ):
        with part():
            answer, confused = answers[name], {"symmetry-saturation-confused": [other]}
            expect_typed(answer, answer.word(*task.SCHEMES), [right], why, confused)


@check("conclusions", guessable=True)
def test_after_training(answers: Answer, part: Part) -> None:
    """You know what training does to equal units."""
    why = _("Train for 100 steps, and print the hidden weights.")
    for scheme, right in (("zeros", False), ("random", True), ("large", True)):
        with part():
            answer = answers["units_differ_after_training"][scheme]
            expect_typed(answer, answer.boolean(), [right], why)
    with part():
        answer = answers["zeros_stay_equal_with_unequal_output_weights"]
        expect_typed(answer, answer.boolean(), [False], why)


def right_observation(student: Student, scheme: str, seed: int) -> Observation:
    mlp = task.build_to_use(student, scheme, seed).start
    with depends_on("schemes"):
        return Observation.of(mlp, right_probe(mlp, task.X, task.Y))


def own_observations(student: Student, seed: int) -> dict[str, list[Observation]]:
    """Two calls of the student's `probe` for each scheme; none if it fails or measures nothing."""
    with suppress(SubmissionError, Blocked):
        own = {}
        for scheme in task.SCHEMES:
            network = task.build_to_use(student, scheme, seed)
            calls = [task.probe(student, network, task.X, task.Y) for _call in range(2)]
            own[scheme] = [Observation.of(network.start, call) for call in calls]
        zeros, large = own["zeros"][0], own["large"][0]
        if np.array_equal(zeros.z, large.z) or not np.array_equal(zeros.hidden, large.hidden):
            return own
    return {}
