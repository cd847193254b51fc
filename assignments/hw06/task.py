"""The task as the handout sets it, and the readers that public and hidden checks share."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from common.run_tables import RunTable, read_runs
from common.shallow import Network, expect_repeatable
from grader.checks import (
    Answer,
    Array,
    Files,
    Handle,
    Student,
    StudentError,
    _,
    as_dict,
    depends_on,
    fail,
)

X = np.array([[1, 0.5], [-0.5, 1], [-1, -1.5], [1.5, -1], [0.5, 2], [-2, 0.5]])
Y = np.array([1.0, 0.0, 1.0, 0.0, 1.0, 1.0])
SCHEMES = ("zeros", "random", "large")
UNITS = 4
ROWS = list(product(SCHEMES, range(UNITS)))
FIGURES = ("mean_abs_output", "saturated_fraction", "grad_norm")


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


def probe(student: Student, network: Network, x: Array, y: Array) -> dict[str, Any]:
    found = _call(student.probe, network, x, y)
    return as_dict(found, keys=("hidden", "grad_weight", "grad_bias", "loss"))


def train(student: Student, network: Network, x: Array, y: Array, steps: int) -> None:
    _call(student.train, network, x, y, steps)


def read_table(files: Files) -> RunTable:
    keys = {"scheme": lambda cell: cell.word(*SCHEMES), "unit": read_unit}
    return read_runs(files, "observations.csv", keys, dict.fromkeys(FIGURES, Answer.real))


def read_unit(cell: Answer) -> int:
    if cell.integer() not in range(UNITS):
        fail(_("There is no unit {unit}: units count from 0 to 3.", unit=cell.text), at=cell)
    return cell.integer()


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
            "`squeeze()` drops every axis of size 1, the batch axis too. If you use it, name the "
            "axis: `squeeze(1)`."
        )
        fail(message, at=error, hint=hint)
