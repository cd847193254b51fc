"""The task as the handout sets it, and the readers that public and hidden checks share."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from common.run_tables import RunTable, read_runs
from common.shallow import Network, expect_repeatable
from grader.checks import Answer, Array, Files, Student, _, as_dict, depends_on, fail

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


def expect_zero_layer(network: Network) -> None:
    expect_hidden_layer(network)
    if network.start.layers[0].weight.any():
        fail(_('With `"zeros"`, some hidden weight is not 0.'), at=network.model)


def expect_hidden_layer(network: Network) -> None:
    """What the three schemes have in common."""
    network.expect_architecture([2, UNITS, 1], "tanh")
    if np.any(network.start.layers[0].bias):
        hint = _("`nn.Linear` draws its bias at random, unless you overwrite it.")
        fail(_("The hidden biases are not all 0."), at=network.model, hint=hint)


def seeded_weights(student: Student, scheme: str, seed: int) -> Array:
    """The hidden weights, which must be the same on a second call."""
    network = expect_repeatable(
        lambda: build_to_use(student, scheme, seed),
        "unseeded-init",
        part_of=lambda mlp: mlp.layers[0].weight,
    )
    return network.start.layers[0].weight


def probe(student: Student, network: Network, x: Array, y: Array) -> dict[str, Any]:
    model = network.model
    found = student.probe(model, model.tensor(x), model.tensor(y[:, None]))
    return as_dict(found, keys=("hidden", "grad_weight", "grad_bias", "loss"))


def train(student: Student, network: Network, x: Array, y: Array, steps: int) -> None:
    model = network.model
    student.train(model, model.tensor(x), model.tensor(y[:, None]), steps)


def read_table(files: Files) -> RunTable:
    keys = {"scheme": lambda cell: cell.word(*SCHEMES), "unit": read_unit}
    return read_runs(files, "observations.csv", keys, FIGURES)


def read_unit(cell: Answer) -> int:
    if cell.integer() not in range(UNITS):
        fail(_("There is no unit {unit}: units count from 0 to 3.", unit=cell.text), at=cell)
    return cell.integer()
