"""The task as the handout sets it, and the readers that public and hidden checks share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from common.words import SYNONYMS
from grader.checks import (
    Answer,
    Array,
    Files,
    Handle,
    Numbers,
    Student,
    StudentError,
    SubmissionError,
    _,
    as_dict,
    as_integer,
    depends_on,
    fail,
)
from grader.checks.experiments import Recipe, RunTable, read_runs
from grader.checks.networks import Network, expect_repeatable

SCHEMES = ("zeros", "random", "large")
UNITS = 4
ROWS = list(product(SCHEMES, range(UNITS)))
FIGURES = ("mean_abs_output", "saturated_fraction", "grad_norm")
PROBED = ("hidden", "grad_weight", "grad_bias", "loss")
NOT_THE_FIXED_BATCH = _("Use the `x` and `y` that `train` is given, not the fixed batch.")


def recipe(x: Array, y: Array) -> Recipe:
    return Recipe(x, y, "bce", "sgd", 0.1)


def fixed_batch(variant: Numbers) -> tuple[Array, Array]:
    return np.array(variant["x"], float), np.array(variant["y"], float).ravel()


def read_seed(student: Student, variant: Numbers) -> int:
    seed = as_integer(student.SEED, "SEED")
    if variant["seed"] not in (None, seed):
        hint = _("Use the seed in your handout, {seed}.", seed=variant["seed"])
        fail(_("`SEED` is {found}, which is not yours.", found=seed), hint=hint)
    return seed


def read_scheme(answer: Answer) -> str:
    return answer.word(*SCHEMES, synonyms=SYNONYMS)


def build(student: Student, scheme: str, seed: int) -> Network:
    return Network.of(student.build_model(scheme, seed), 2, "tanh")


def build_to_use(student: Student, scheme: str = "random", seed: int = 0) -> Network:
    """A model need not be right for the code around it to be judged."""
    with depends_on("schemes"):
        network = build(student, scheme, seed)
        network.expect_trainable()
    return network


def expect_tanh_model(network: Network) -> None:
    network.expect_architecture([2, UNITS, 1], "tanh")


def seeded_weights(student: Student, scheme: str, seed: int) -> Array:
    """The hidden weights, which must be the same on a second call."""
    network = expect_repeatable(
        lambda: build_to_use(student, scheme, seed),
        "unseeded-init",
        part_of=lambda mlp: mlp.layers[0].weight,
    )
    return network.start.layers[0].weight


def probe(
    student: Student, network: Network, x: Array, y: Array, keys: tuple[str, ...] = PROBED
) -> dict[str, Any]:
    return as_dict(_call(student.probe, network, x, y), keys=keys)


def train(student: Student, network: Network, x: Array, y: Array, steps: int) -> None:
    _call(student.train, network, x, y, steps)


def read_table(files: Files) -> RunTable:
    """A table that counts its units from 1 throughout is as good."""

    def read(first: int) -> RunTable:
        keys: dict[str, Callable[[Answer], Hashable]]
        keys = {"scheme": read_scheme, "unit": partial(_read_unit, first=first)}
        return read_runs(files, "observations.csv", keys, dict.fromkeys(FIGURES, Answer.real))

    table = read(0)
    with suppress(SubmissionError):
        if table.unread and all(unit for _scheme, unit in table.rows):
            return max(table, read(1), key=lambda reading: len(reading.rows))
    return table


def _read_unit(cell: Answer, first: int) -> int:
    if (unit := cell.integer() - first) not in range(UNITS):
        fail(_("There is no unit {unit}: units count from 0 to 3.", unit=cell.text), at=cell)
    return unit


def _call(function: Handle, network: Network, x: Array, y: Array, *more: int) -> object:
    """Call on a batch. Code that raises on one sample is tried on two, to see if that is why."""
    model = network.model
    try:
        return function(model, model.tensor(x), model.tensor(y[:, None]), *more)
    except StudentError as error:
        if len(x) > 1 or "NotImplementedError" in error.kinds:
            raise
        _call(function, network, x.repeat(2, axis=0), y.repeat(2), *more)
        message = _("{error} It runs on two samples, but not on just one.", error=error.message)
        hint = _(
            "Call it on one sample, and print the shapes. Each tensor needs its batch axis, which "
            "now has size 1: `squeeze(1)` keeps that axis, and `squeeze()` does not."
        )
        fail(message, at=error, hint=hint)
