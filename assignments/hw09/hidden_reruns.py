"""Runs the student's `run` as seldom as possible, and keeps what was measured."""

from dataclasses import dataclass, field

import numpy as np

from common.logits import accuracy, cross_entropy, expect_logit_network
from common.mlp import find_wiring, values_of
from common.regions import logits_of, regions_plot
from grader.checks import Array, Model, Student, SubmissionError, _, as_model, fail
from grader.figures import Plot
from hw09.data import Data
from hw09.hidden_cost import cost

READABLE_LAYERS = 6  # `find_wiring` follows no more than these


@dataclass(frozen=True)
class Rerun:
    """Plain data, which outlives the process that held the model."""

    train_logits: Array
    val_loss: float
    test_accuracy: float
    drawing: Plot
    wrong_model: SubmissionError | None


@dataclass
class Reruns:
    student: Student
    data: Data
    _done: dict[tuple[object, ...], Rerun] = field(default_factory=dict)

    def of(self, widths: list[int], seed: int, steps: int) -> Rerun:
        if (key := (*widths, seed, steps)) not in self._done:
            self._done[key] = self._measure(
                as_model(self.student.run(widths, seed, steps)), widths, seed
            )
        return self._done[key]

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
        return Rerun(
            train_logits,
            cross_entropy(logits_of(model, val.points), val.labels),
            accuracy(logits_of(model, test.points), test.labels),
            regions_plot(title, model, *val),
            wrong_model,
        )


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
    if len(widths) - 1 <= READABLE_LAYERS:
        mlp = find_wiring(model, values, widths[0], "relu").read(values)
        expect_logit_network(mlp, widths, "relu", model)
