"""The student's two runs, and drawings of them."""

from functools import partial

import numpy as np

from common.line_network import spread, window
from grader.checks import Numbers, Student, Text, _
from grader.checks.experiments import Experiment, Margin, Recipe, loss_of
from grader.figures import Line, Mark, Panels, Plot, Points, Tone
from hw08 import task

TwoRuns = Experiment[str]  # by state

LOOKS: dict[str, tuple[Text, Tone]] = {
    "active": (_("Active start"), "good"),
    "dead": (_("Dead start"), "bad"),
}


def two_runs(student: Student, variant: Numbers) -> TwoRuns:
    recipe = Recipe(*task.data_to_use(student, variant), "mse", "sgd", task.read_rate(student))
    return Experiment(
        student,
        keys=task.STATES,
        build=partial(task.build_to_use, student),
        records=task.train,
        recipe=recipe,
        steps=variant["steps"],
        figures=lambda run: {"final_loss": [loss_of(run.end, recipe), run.losses[-1]]},
        tolerances={"final_loss": Margin(0.005, 0.05)},
        nearby=True,
    )


def records_figure(runs: TwoRuns) -> Panels:
    steps = [*range(50), *range(50, runs.steps, 5), runs.steps - 1]

    def lines(name: str) -> list[Mark]:
        return [
            Line([*steps], runs.outcome(state).records[name][steps].tolist(), *look)
            for state, look in LOOKS.items()
        ]

    plots = [
        Plot(Text.verbatim("loss"), lines("loss"), _("Step"), log_y=True),
        Plot(Text.verbatim("active_fraction"), lines("active_fraction"), _("Step")),
    ]
    return Panels(_("Your two runs"), plots)


def functions_figure(runs: TwoRuns) -> Plot:
    x, y = runs.recipe.x.ravel(), runs.recipe.y
    inputs = spread(*window(x, margin=0.05))
    marks: list[Mark] = [
        Line([*inputs], [*runs.outcome(state).end(np.c_[inputs]).ravel().tolist()], *look)
        for state, look in LOOKS.items()
    ]
    marks.append(Points([*x.tolist()], [*y.tolist()], _("Your samples"), "b"))
    return Plot(_("What each start has learned"), marks, Text.verbatim("x"), Text.verbatim("y"))
