"""The student's data, the network that fits them and the start from which descent does not."""

import numpy as np

from common.line_network import LineNetwork, curve, spread, to_float, window
from grader.checks import Answer, Numbers, Report, Text, _, check, fail
from grader.checks.experiments import Recipe, Run, loss_of, replay, replay_nudged
from grader.checks.networks import Layer, Mlp
from grader.figures import Line, Mark, Panels, Plot, Points, Rule
from hw04.cases import OptimisationCase, read_optimisation
from hw04.own_cases import FAILS, require_own_samples

STEPS, RATE = 500, 0.01
FITS = 1e-6


@check("optimisation-case")
def test_witness_and_start(answers: Answer, variant: Numbers, report: Report) -> None:
    """Whether your witness fits your data while descent from your start does not."""
    typed = answers["optimisation"]
    case = read_optimisation(typed, variant)
    recipe = Recipe(case.x[:, None], case.y, "mse", "sgd", RATE)
    run = replay(as_mlp(case.start), recipe, STEPS)
    report.figure(drawing(case, run))
    require_own_samples(case, typed)
    # Exactly, since floats lose a small error among large numbers.
    misses = [to_float(case.witness(x) - y) for x, y in case.samples]
    if (error := sum(miss * miss for miss in misses) / len(misses)) >= FITS:
        message = _("The witness has an MSE of {mse}, which is not under 1e-6.", mse=f"{error:.3g}")
        x, y = max(case.samples, key=lambda sample: abs(case.witness(sample[0]) - sample[1]))
        hint = _(
            "At `x = {x}` it gives {found}, where `y` is {y}. Start with that sample: after ReLU, "
            "its units give `[{hidden}]` there.",
            x=f"{to_float(x):.10g}",
            found=f"{to_float(case.witness(x)):.10g}",
            y=f"{to_float(y):.10g}",
            hidden=", ".join(f"{max(to_float(w * x + b), 0):g}" for w, b, _v in case.witness.units),
        )
        fail(message, at=typed["witness"], hint=hint, mistake="witness-does-not-fit")
    # A run that diverges ends at NaN. One that turns on rounding is not held against the student.
    if (final := loss_of(run.end, recipe)) <= FAILS and all(
        loss_of(other.end, recipe) <= FAILS
        for other in replay_nudged([run.start], recipe, STEPS, 2)
    ):
        message = _(
            "From your start, 500 steps end at an MSE of {mse}, which is not above 0.01.",
            mse=f"{final:.3g}",
        )
        fail(message, at=typed["start"], mistake="start-converges", credit=0.5)


def as_mlp(network: LineNetwork) -> Mlp:
    w1, b1, w2 = np.array([network.w1, network.b1, network.w2], dtype=float)
    return Mlp([Layer(w1[:, None], b1), Layer(w2[None], np.array([float(network.b2)]))], "relu")


def drawing(case: OptimisationCase, run: Run) -> Panels:
    inputs = spread(*window(case.x, margin=0.1))
    reached = run.end(np.array(inputs)[:, None]).ravel().tolist()
    fits: list[Mark] = [
        Line([*inputs], [*reached], _("descent from your start")),
        curve(case.witness, inputs, _("witness"), "expected", dashed=True),
        Points(case.x.tolist(), case.y.tolist(), _("your data"), "c"),
    ]
    steps = np.arange(len(run.losses), dtype=float).tolist()
    losses: list[Mark] = [
        Rule(y=FAILS, label=Text.verbatim("MSE 0.01")),
        Line([*steps], [*run.losses.tolist()], _("descent from your start")),
    ]
    return Panels(
        _("Your witness, and where descent gets to"),
        [
            Plot(_("After 500 steps"), fits, Text.verbatim("x")),
            Plot(Text.verbatim("MSE"), losses, _("step"), log_y=True),
        ],
    )
