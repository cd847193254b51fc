"""Starts that show how `train` works out its figures, and the known ways to misread them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from grader.checks import Array, Text, _, fail
from grader.checks.experiments import RECORD, replay
from grader.checks.networks import Layer, Mlp, pre_activations
from hw08.hidden_experiment import TwoRuns

Misreading = Callable[[Array, Mlp], float]  # from the pre-activations and the gradient

CLEAR_DROP = 0.1  # in `active_fraction`: more than a sample on a kink could make
EVERY_PAIR = _("Count every pair of a sample and a unit.")
ONE_VECTOR = _("Join the gradients of the hidden weights and biases, and take one norm.")
MISREADINGS: dict[str, list[tuple[Misreading, Text, Text]]] = {
    "active_fraction": [
        (
            lambda z, _gradient: (z > 0).any(axis=0).mean(),
            _("Your `active_fraction` counts the units that fire on some sample."),
            EVERY_PAIR,
        ),
        (
            lambda z, _gradient: (z > 0).sum(axis=1).mean(),
            _("`active_fraction` is divided by the number of samples alone."),
            EVERY_PAIR,
        ),
    ],
    "grad_norm": [
        (
            lambda _z, gradient: sum(hidden_norms(gradient)),
            _("`grad_norm` adds the norm for the weights to the norm for the biases."),
            ONE_VECTOR,
        ),
        (
            lambda _z, gradient: hidden_norms(gradient)[0],
            _("`grad_norm` leaves out the hidden biases."),
            ONE_VECTOR,
        ),
        (
            lambda _z, gradient: float(np.linalg.norm(gradient.flat)),
            _("`grad_norm` takes in the output layer too."),
            ONE_VECTOR,
        ),
        (
            lambda _z, gradient: np.square(hidden_norms(gradient)).sum(),
            _("`grad_norm` is the square of the norm."),
            ONE_VECTOR,
        ),
    ],
}


def refuse_misread_figure(runs: TwoRuns) -> None:
    """Where the training is right, name a misreading that explains a figure from any weights."""
    if not (runs.fault and runs.fault[1].is_in_the_records):
        return
    like, recipe = runs.starts["active"], runs.recipe
    starts = [*map(like.with_flat, np.random.default_rng(0).normal(size=(6, like.flat.size)))]
    found = [runs.train("active", start, 1).records for start in starts]
    right = [replay(start, recipe, 1) for start in starts]
    inputs = [(pre_activations(run.start, recipe.x), run.first_gradient) for run in right]

    def is_recorded(name: str, figures: list[float]) -> bool:
        return all(map(RECORD.allows, (records[name][0] for records in found), figures))

    for name, misreadings in MISREADINGS.items():
        if is_recorded(name, [run.records[name][0] for run in right]):
            continue
        for misread, message, hint in misreadings:
            if is_recorded(name, [misread(*each) for each in inputs]):
                fail(message, at=runs.student.train, hint=hint, credit=0.5)

    if is_recorded("active_fraction", [(start(recipe.x) > 0).mean() for start in starts]):
        message = _("`active_fraction` counts the model's outputs, not its pre-activations.")
        fail(message, at=runs.student.train, hint=EVERY_PAIR, credit=0.5)

    counts, pairs = np.array([(z > 0).sum() for z, _gradient in inputs]), inputs[0][0].size
    total = sum(records["active_fraction"][0] for records in found)
    divisor = round(counts.sum() / total) if total > 1e-6 else 0
    if divisor not in (0, pairs) and is_recorded("active_fraction", [*counts / divisor]):
        message = _(
            "`active_fraction` is divided by {found}, but there are {right} pre-activations.",
            found=divisor,
            right=pairs,
        )
        fail(message, at=runs.student.train, hint=EVERY_PAIR, credit=0.5)


def expect_zero_is_inactive(runs: TwoRuns) -> None:
    run = runs.train("active", levelled(runs.starts["active"], 0), 1)
    if not RECORD.allows(fraction := run.records["active_fraction"][0], 0):
        message = _(
            "With every pre-activation at exactly 0, `active_fraction` is {found}, not 0.",
            found=f"{fraction:.4g}",
        )
        hint = _("Count with `> 0`, not with `>= 0`.")
        fail(message, at=runs.student.train, hint=hint, credit=0.5)
    # Many ways to write ReLU have a slope at 0. That is a fault only where it changes the records.
    meets_zero = (pre_activations(runs.starts["active"], runs.recipe.x) == 0).any()
    if meets_zero and not RECORD.allows(norm := run.records["grad_norm"][0], 0):
        message = _(
            "With every pre-activation at exactly 0, `grad_norm` is {found}, not 0. Your active "
            "start has such a pre-activation.",
            found=f"{norm:.4g}",
        )
        hint = _(
            "The slope at 0 must be 0. `torch.relu` has that, but `clamp` and `maximum` do not."
        )
        fail(message, at=runs.student.train, hint=hint, credit=0.5)


def expect_counted_in_each_step(runs: TwoRuns) -> None:
    """A calm run seldom crosses a kink. Here every unit barely fires, and one update stops some."""
    start = levelled(runs.starts["active"], 1e-6)
    hidden, output = start.layers
    signs = np.resize([1.0, -1.0], output.weight.shape)
    too_high = None if output.bias is None else np.array([1 + 2 * abs(runs.recipe.y).max()])
    start = replace(start, layers=[hidden, Layer(signs, too_high)])
    run = runs.train("active", start, 1)
    before, after = ((pre_activations(mlp, runs.recipe.x) > 0).mean() for mlp in (start, run.end))
    fraction = run.records["active_fraction"][0]
    if RECORD.allows(fraction, after) and not RECORD.allows(fraction, before):
        message = _("Each `active_fraction` is taken after its step's update.")
        fail(message, at=runs.student.train, hint=_("Take each before its update."), credit=0.5)
    if after < before - CLEAR_DROP and np.isfinite(run.end.flat).all():
        second = runs.train("active", start, 2).records["active_fraction"][1]
        if RECORD.allows(second, before):
            message = _(
                "From weights whose first update stops some units firing, `active_fraction` is "
                "still {found} in the second record. It should be {right}.",
                found=f"{second:.4g}",
                right=f"{after:.4g}",
            )
            hint = _("Each step needs the pre-activations of the weights that it starts from.")
            fail(message, at=runs.student.train, hint=hint, credit=0.5)


def levelled(mlp: Mlp, level: float) -> Mlp:
    """The same network with every pre-activation at exactly `level`."""
    hidden, output = mlp.layers
    flat = Layer(0 * hidden.weight, None if hidden.bias is None else 0 * hidden.bias + level)
    return replace(mlp, layers=[flat, output])


def hidden_norms(gradient: Mlp) -> list[float]:
    """For the hidden weights, and for the hidden biases."""
    hidden = gradient.layers[0]
    return [
        float(np.linalg.norm(part)) for part in (hidden.weight, hidden.bias) if part is not None
    ]
