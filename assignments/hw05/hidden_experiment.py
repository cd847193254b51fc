"""The student's ten runs."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from common.logits import CORNERS, XOR
from common.mlp import Mlp
from common.shallow import Network
from grader.checks import Array, Student, SubmissionError
from hw05 import task
from oracles.agreement import RECORD
from oracles.experiment import Experiment
from oracles.replay import Recipe, loss_of

Key = tuple[int, int]  # a width and a seed

RECIPE = Recipe(CORNERS, XOR, "bce", "adam", 0.05)


class TenRuns(Experiment[Key]):
    def __init__(self, student: Student) -> None:
        self._student = student
        seeds = [0, 1, 2, 3, 4]
        with suppress(SubmissionError):  # `SEEDS` counts towards the table alone
            seeds = task.read_seeds(student)
        super().__init__(task.runs_of(seeds), RECIPE, task.STEPS)

    def build(self, key: Key) -> Network:
        return task.build_to_train(self._student, *key)

    def records(self, network: Network, steps: int) -> dict[str, Array]:
        return {"loss": task.train(self._student, network, steps)}

    def start_of(self, network: Network) -> Mlp:
        """A model that ends in a sigmoid trains as one without, if its loss takes probabilities."""
        start = network.start
        if start.output_activation != "sigmoid":
            return start
        logits = replace(start, output_activation="none")
        telling = logits.with_flat(np.linspace(0.2, 1, start.flat.size))
        with suppress(SubmissionError):
            if RECORD.allows(self.observe(network, telling, 1).losses[0], loss_of(telling, RECIPE)):
                return logits
        return start

    def extremes(self) -> tuple[Key, Key]:
        """The worst narrow run and the best wide one: a failure if there is any, and a success."""
        by_loss = sorted(self.keys, key=lambda key: self.right[key].losses[-1])
        narrow, wide = ([key for key in by_loss if key[0] == width] for width in task.WIDTHS)
        return narrow[-1], wide[0]
