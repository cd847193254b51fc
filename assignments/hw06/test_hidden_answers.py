"""`observations.csv` and `answers.yaml`."""

from functools import partial
from itertools import chain

import numpy as np

from grader.checks import (
    Answer,
    Array,
    Files,
    Numbers,
    Part,
    Report,
    Student,
    _,
    check,
    depends_on,
    expect_typed,
    fail,
)
from grader.checks.experiments import RunTable, expect_rows
from grader.checks.networks import expect_repeatable
from hw06 import task
from hw06.hidden_probe import Observation, gradients_figure, outputs_figure, right_probe
from hw06.hidden_table import Misses, Sources, hint_on_table, refuse_one_slip, wrong_columns


@check("observations")
def test_observations(student: Student, files: Files, variant: Numbers, report: Report) -> None:
    """Your `probe` reproduces every row of `observations.csv`, from `SEED` on the fixed batch."""
    seed, (x, y) = task.read_seed(student, variant), task.fixed_batch(variant)
    with depends_on("probe"):
        own = own_observations(student, seed, x, y)
    first_calls = {scheme: calls[0] for scheme, calls in own.items()}
    report.figure(outputs_figure(first_calls))
    report.figure(gradients_figure(first_calls))
    table = task.read_table(files)
    if wrong := misses(table, own):
        with depends_on("controlled"):
            for scheme in sorted({scheme for scheme, _unit in wrong}):
                expect_repeatable(partial(task.build_to_use, student, scheme, seed))
        with depends_on("probe"):
            if not misses(table, right_observations(student, seed, x, y)):
                message = _("The table is right, but your `probe` does not give these figures.")
                fail(message, at=student.probe, hint=_("Fix `probe`, and the table will count."))
    cells = {key: table.rows[key][names[0]] for key, names in wrong.items()}
    hint = hint_on_table(table, wrong, own)
    if wrong and len(table.rows) == len(task.ROWS):
        refuse_one_slip(table, set(chain(*wrong.values())), [*cells.values()], own, hint)
    expect_rows(table, task.ROWS, lambda key, _row: cells.get(key), dropped=None, hint=hint)


@check("conclusions", guessable=True)
def test_diagnosis(answers: Answer, part: Part) -> None:
    """You can tell the symmetric start from the saturated one."""
    for name, right, other, why in (
        ("symmetric", "zeros", "large", _("Which scheme has four equal rows in your table?")),
        ("saturated", "large", "zeros", _("Compare `saturated_fraction` between the schemes.")),
    ):
        with part():
            answer, confused = answers[name], {"symmetry-saturation-confused": [other]}
            expect_typed(answer, task.read_scheme(answer), [right], why, confused)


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
        why = _("Set four different output weights, train for 100 steps, and print `W1`.")
        expect_typed(answer, answer.boolean(), [False], why)


def misses(table: RunTable, sources: Sources) -> Misses:
    keys = (key for key in task.ROWS if key in table.rows)
    found = {key: wrong_columns(table.rows[key], key[1], sources[key[0]]) for key in keys}
    return {key: names for key, names in found.items() if names}


def right_observations(student: Student, seed: int, x: Array, y: Array) -> Sources:
    starts = {scheme: task.build_to_use(student, scheme, seed).start for scheme in task.SCHEMES}
    return {name: [Observation.of(mlp, x, right_probe(mlp, x, y))] for name, mlp in starts.items()}


def own_observations(student: Student, seed: int, x: Array, y: Array) -> Sources:
    """Two calls of the student's `probe` for each scheme, as a faulty one may differ on each."""
    own = {}
    for scheme in task.SCHEMES:
        network = task.build_to_use(student, scheme, seed)
        calls = [task.probe(student, network, x, y, ("hidden", "grad_weight")) for _call in (1, 2)]
        own[scheme] = [Observation.of(network.start, x, call) for call in calls]
    zeros, large = own["zeros"][0], own["large"][0]
    if np.array_equal(zeros.hidden, large.hidden) and not np.array_equal(zeros.z, large.z):
        fail(_("`probe` gives the same `hidden` for different models."), at=student.probe)
    return own
