"""The ten loss curves, and what each trained model predicts."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from common.logits import CORNERS, SOLVED, XOR
from grader.checks import Blocked, Report, SubmissionError, _
from grader.checks.experiments import Experiment, Run
from grader.checks.networks import regions_plot
from grader.figures import Line, Mark, Panels, Plot, Points, Rule

Runs = Mapping[tuple[int, int], Run]


def draw_runs(experiment: Experiment[tuple[int, int]], report: Report) -> None:
    with suppress(SubmissionError, Blocked):  # code that cannot run has its own message
        if experiment.own_recipe:  # or a picture would cost ten runs in torch
            runs = {key: experiment.outcome(key) for key in experiment.keys}
            report.figure(loss_curves(runs))
            report.figure(decision_regions(runs))


def is_solved(run: Run) -> bool:
    return bool(run.losses[-1] < SOLVED)


def loss_curves(runs: Runs) -> Plot:
    marks: list[Mark] = [Rule(y=SOLVED, label=_("Solved below 0.02"))]
    for (hidden, _seed), run in runs.items():
        steps = [*range(0, 200, 3), *range(200, run.steps, 10), run.steps - 1]
        losses = [float(f"{loss:.4g}") for loss in run.losses[steps]]
        line = Line([*steps], [*losses], dashed=hidden != 2)
        if is_solved(run):
            line.label = _("{hidden} units, solved", hidden=hidden)
            line.tone = "good" if line.dashed else "student"
            marks.append(line)
        else:
            line.label, line.tone = _("{hidden} units, failed", hidden=hidden), "bad"
            marks += [line, Points([steps[-1]], [losses[-1]], tone="bad", marker="cross")]
    solved = [hidden for (hidden, _seed), run in runs.items() if is_solved(run)]
    caption = _(
        "Solved: {narrow} of 5 with 2 units, and {wide} of 5 with more. The curves are "
        "recomputed from your code. A failed run costs nothing as long as you report it.",
        narrow=solved.count(2),
        wide=len(solved) - solved.count(2),
    )
    return Plot(_("Your ten runs"), marks, _("Step"), _("Loss"), log_y=True, caption=caption)


def decision_regions(runs: Runs) -> Panels:
    plots = []
    for (hidden, seed), run in runs.items():
        verdict = _("solved") if is_solved(run) else _("failed")
        title = _(
            "{hidden} units, seed {seed}: {verdict}", hidden=hidden, seed=seed, verdict=verdict
        )
        logits = replace(run.end, output_activation="none")
        plots.append(regions_plot(title, logits, CORNERS, XOR, cells=25))
    caption = _(
        "The colour is the predicted label. It fades where the model is undecided, as it is "
        "around some of the points in a failed run."
    )
    return Panels(_("What each model predicts after training"), plots, caption)
