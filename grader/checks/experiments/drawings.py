"""The loss curves of an experiment over widths and seeds, and what each trained model predicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from grader.checks import Blocked, Report, SubmissionError, _, listed
from grader.checks.experiments.experiment import Experiment
from grader.checks.experiments.replay import Recipe, Run
from grader.checks.networks.regions import regions_plot
from grader.figures import Line, Mark, Panels, Plot, Points, Rule

Runs = Mapping[tuple[int, int], Run]  # by width and seed


def draw_runs(experiment: Experiment[tuple[int, int]], report: Report, solved: float) -> None:
    """A run is `solved` if it ends under that loss. Regions are drawn for classes in the plane."""
    recipe = experiment.recipe
    with suppress(SubmissionError, Blocked):  # code that cannot run has its own message
        if experiment.own_recipe:  # or a picture would cost every run in torch
            runs = {key: experiment.outcome(key) for key in experiment.keys}
            report.figure(_loss_curves(runs, solved))
            if recipe.loss == "bce" and recipe.x.shape[1] == 2:
                report.figure(_decision_regions(runs, recipe, solved))


def _loss_curves(runs: Runs, solved: float) -> Plot:
    marks: list[Mark] = [Rule(y=solved, label=_("Solved below {loss}", loss=solved))]
    tried = Counter(hidden for hidden, _seed in runs)
    wins: Counter[int] = Counter()
    for (hidden, _seed), run in runs.items():
        last = run.steps - 1
        steps = [*range(0, min(200, last), 3), *range(200, last, 10), last]
        losses = [float(f"{loss:.4g}") for loss in run.losses[steps].tolist()]
        line = Line([*steps], [*losses], dashed=hidden != min(tried))
        if run.losses[-1] < solved:
            wins[hidden] += 1
            line.label = _("{hidden} units, solved", hidden=hidden)
            line.tone = "good" if line.dashed else "student"
            marks.append(line)
        else:
            line.label, line.tone = _("{hidden} units, failed", hidden=hidden), "bad"
            marks += [line, Points([last], [losses[-1]], tone="bad", marker="cross")]
    counts = (
        _("{wins} of {runs} with {hidden} units", wins=wins[hidden], runs=count, hidden=hidden)
        for hidden, count in tried.items()
    )
    caption = _(
        "Solved: {counts}. The curves are recomputed from your code. A failed run costs nothing "
        "as long as you report it.",
        counts=listed(counts),
    )
    return Plot(_("Your runs"), marks, _("Step"), _("Loss"), log_y=True, caption=caption)


def _decision_regions(runs: Runs, recipe: Recipe, solved: float) -> Panels:
    plots = []
    for (hidden, seed), run in runs.items():
        verdict = _("solved") if run.losses[-1] < solved else _("failed")
        title = _(
            "{hidden} units, seed {seed}: {verdict}", hidden=hidden, seed=seed, verdict=verdict
        )
        logits = replace(run.end, output_activation="none")
        plots.append(regions_plot(title, logits, recipe.x, recipe.y, cells=25))
    caption = _(
        "The colour is the predicted label. It fades where the model is undecided, as it is "
        "around some of the points in a failed run."
    )
    return Panels(_("What each model predicts after training"), plots, caption)
