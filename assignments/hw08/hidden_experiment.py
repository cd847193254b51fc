"""The student's two runs, and drawings of them."""

from dataclasses import replace

import numpy as np

from common.line_network import spread, window
from common.run_tables import Tolerance
from common.shallow import Network
from grader.checks import Array, Student, Text, _
from grader.figures import Line, Mark, Panels, Plot, Points, Tone
from hw08 import task
from oracles.experiment import Experiment
from oracles.replay import Recipe
from oracles.training_check import TrainingCheck

FINAL_LOSS = Tolerance(0.005, 0.05)
DRAWN_STEPS = [*range(50), *range(50, task.STEPS, 5), task.STEPS - 1]
LOOKS: dict[str, tuple[Text, Tone]] = {
    "active": (_("Active start"), "good"),
    "dead": (_("Dead start"), "bad"),
}


class TwoRuns(Experiment[str]):
    def __init__(self, student: Student) -> None:
        self._student = student
        x, y = task.data_to_use(student)
        super().__init__(
            task.STATES, Recipe(x, y, "mse", "sgd", task.read_rate(student)), task.STEPS
        )

    def build(self, key: str) -> Network:
        return task.build_to_use(self._student, key)

    def records(self, network: Network, steps: int) -> dict[str, Array]:
        return task.train(self._student, network, steps)

    def training_check(self, key: str, seed: int = 0) -> TrainingCheck:
        return replace(super().training_check(key, seed), final=FINAL_LOSS, nearby=True)

    def records_figure(self) -> Panels:
        def lines(name: str) -> list[Mark]:
            return [
                Line([*DRAWN_STEPS], self.outcome(state).records[name][DRAWN_STEPS].tolist(), *look)
                for state, look in LOOKS.items()
            ]

        plots = [
            Plot(Text.verbatim("loss"), lines("loss"), _("Step"), log_y=True),
            Plot(Text.verbatim("active_fraction"), lines("active_fraction"), _("Step")),
        ]
        return Panels(_("Your two runs"), plots)

    def functions_figure(self) -> Plot:
        x, y = self.recipe.x.ravel(), self.recipe.y
        inputs = spread(*window(x, margin=0.05))
        marks: list[Mark] = [
            Line([*inputs], [*self.outcome(state).end(np.c_[inputs]).ravel().tolist()], *look)
            for state, look in LOOKS.items()
        ]
        marks.append(Points([*x.tolist()], [*y.tolist()], _("Your samples"), "b"))
        title = _("What each start has learned after 500 steps")
        return Plot(title, marks, Text.verbatim("x"), Text.verbatim("y"))
