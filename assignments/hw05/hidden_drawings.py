"""The ten loss curves, and what each trained model predicts."""

from collections.abc import Mapping
from dataclasses import replace

from common.logits import CORNERS, SOLVED, XOR
from common.regions import regions_plot
from grader.checks import _
from grader.figures import Line, Mark, Panels, Plot, Points, Rule
from hw05 import task
from oracles.replay import Run

Runs = Mapping[tuple[int, int], Run]

DRAWN_STEPS = [*range(0, 200, 3), *range(200, task.STEPS, 10), task.STEPS - 1]


def is_solved(run: Run) -> bool:
    return bool(run.losses[-1] < SOLVED)


def loss_curves(runs: Runs) -> Plot:
    marks: list[Mark] = [Rule(y=SOLVED, label=_("Solved below 0.02"))]
    for (hidden, _seed), run in runs.items():
        losses = [float(f"{loss:.4g}") for loss in run.losses[DRAWN_STEPS]]
        line = Line([*DRAWN_STEPS], [*losses], dashed=hidden != task.WIDTHS[0])
        if is_solved(run):
            line.label = _("{hidden} units, solved", hidden=hidden)
            line.tone = "good" if line.dashed else "student"
            marks.append(line)
        else:
            line.label, line.tone = _("{hidden} units, failed", hidden=hidden), "bad"
            marks += [line, Points([DRAWN_STEPS[-1]], [losses[-1]], tone="bad", marker="cross")]
    narrow, wide = (
        sum(is_solved(run) for key, run in runs.items() if key[0] == width) for width in task.WIDTHS
    )
    caption = _(
        "Solved: {narrow} of 5 with 2 units, and {wide} of 5 with 8. The curves are recomputed "
        "from your code. A failed run costs nothing as long as you report it.",
        narrow=narrow,
        wide=wide,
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
