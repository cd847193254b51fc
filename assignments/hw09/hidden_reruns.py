"""Runs the student's `run` as seldom as possible, and keeps what was measured."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from common.architecture import expect_architecture
from common.logits import accuracy, as_logits, cross_entropy
from common.mlp import find_wiring, values_of
from common.regions import logits_of, regions_plot
from grader.checks import Array, Model, Student, SubmissionError, _, as_model, fail
from grader.figures import Plot
from hw09.data import Data
from hw09.hidden_cost import cost


class Figures(NamedTuple):
    val_loss: float
    test_accuracy: float


@dataclass(frozen=True)
class Rerun:
    """Plain data, which outlives the process that held the model."""

    train_logits: Array
    readings: list[Figures]  # two, if the model returns probabilities
    drawing: Plot
    wrong_model: SubmissionError | None


@dataclass
class Reruns:
    student: Student
    data: Data
    _done: dict[tuple[object, ...], Rerun] = field(default_factory=dict)
    _twice: dict[tuple[object, ...], list[Array]] = field(default_factory=dict)

    def of(self, widths: list[int], seed: int, steps: int) -> Rerun:
        if (key := (*widths, seed, steps)) not in self._done:
            self._done[key] = self._measure(
                as_model(self.student.run(widths, seed, steps)), widths, seed
            )
        return self._done[key]

    def twice(self, widths: list[int], seed: int, steps: int) -> list[Array]:
        """The logits on `train`, from two calls with the same arguments."""
        if (key := (*widths, seed, steps)) not in self._twice:
            self._twice[key] = [self.train_logits(widths, seed, steps) for _call in range(2)]
        return self._twice[key]

    def train_logits(self, widths: list[int], seed: int, steps: int) -> Array:
        """From a new call, even if there has been one like it."""
        model = as_model(self.student.run(widths, seed, steps))
        return logits_of(model, self.data["train"].points)

    def _measure(self, model: Model, widths: list[int], seed: int) -> Rerun:
        train, val, test = self.data["train"], self.data["val"], self.data["test"]
        train_logits, wrong_model = logits_of(model, train.points), None
        try:
            if np.isfinite(train_logits).all():  # a run that diverged has no weights to read
                _expect_relu_network(model, widths)
        except SubmissionError as error:
            wrong_model = error
        title = _("`{config}`, seed {seed}", config=widths, seed=seed)
        outputs = [(logits_of(model, val.points), logits_of(model, test.points))]
        if wrong_model and ((train_logits >= 0) & (train_logits <= 1)).all():
            outputs.append((as_logits(outputs[0][0]), as_logits(outputs[0][1])))
        readings = [
            Figures(cross_entropy(on_val, val.labels), accuracy(on_test, test.labels))
            for on_val, on_test in outputs
        ]
        return Rerun(train_logits, readings, regions_plot(title, model, *val), wrong_model)


def _expect_relu_network(model: Model, widths: list[int]) -> None:
    values = values_of(model)
    if sum(value.size for value in values) != cost(widths)["parameters"]:
        fail(
            _("The model has the wrong number of parameters for widths {widths}.", widths=widths),
            at=model,
            hint=_(
                "Use one layer with a bias for each neighbouring pair of widths, and no others."
            ),
        )
    mlp = find_wiring(model, values, widths[0], "relu").read(values)
    expect_architecture(mlp, widths, "relu", model)
