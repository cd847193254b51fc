"""`build_model`: the three hidden layers, and all that must stay the same around them."""

from contextlib import suppress

import numpy as np

from grader.checks import (
    Array,
    Draw,
    Example,
    Numbers,
    Student,
    SubmissionError,
    _,
    check,
    fail,
    show,
)
from grader.checks.networks import Layer, Network
from hw06 import task

POOLED_SEEDS = 64  # 512 weights, whose deviation is then known to 3%
DEVIATION_MARGIN = 0.15
FLATTEST_KURTOSIS = 2.1  # a normal distribution has 3, and a uniform one 1.8
DEVIATIONS = {"random": "small", "large": "large"}  # their names among the handout's numbers
NOT_THE_VARIANCE = _("`std` is the deviation itself, not the variance.")


@check("schemes")
def test_layers(student: Student, draw: Draw) -> None:
    """Every scheme gives a 2→4→1 Tanh model that returns logits."""
    for scheme in task.SCHEMES:
        task.expect_tanh_model(task.build(student, scheme, draw.randint(1, 9999)))


@check("schemes")
def test_hidden_biases(student: Student, draw: Draw) -> None:
    """The hidden biases are 0 in every scheme."""
    for scheme in task.SCHEMES:
        network = any_model(student, scheme, draw.randint(1, 9999))
        if np.any(biases := network.start.layers[0].bias):
            message = _(
                "With `{scheme}`, the hidden biases are `{found}`, but should all be 0.",
                scheme=scheme,
                found=show(biases),
            )
            hint = _("Set them to 0 yourself, in every scheme.")
            fail(message, at=network.model, hint=hint)


@check("schemes")
def test_zeros(student: Student, draw: Draw) -> None:
    """With `"zeros"`, the hidden weights are 0 whatever the seed."""
    for seed in (0, draw.randint(1, 9999)):
        network = any_model(student, "zeros", seed)
        if network.start.layers[0].weight.any():
            fail(_('With `"zeros"`, some hidden weight is not 0.'), at=network.model)


@check("schemes")
def test_random(student: Student, variant: Numbers) -> None:
    """With `"random"`, the hidden weights are normal, with mean 0 and the handout's deviation."""
    expect_normal(student, variant, "random")


@check("schemes")
def test_large(student: Student, variant: Numbers) -> None:
    """With `"large"`, the hidden weights are normal, with mean 0 and the handout's deviation."""
    expect_normal(student, variant, "large")


@check("controlled")
def test_output_layer(student: Student, draw: Draw) -> None:
    """Every output weight is 0.5 and the output bias is 0, whatever the scheme and the seed."""
    calls = [(scheme, seed) for seed in draw.sample(range(10_000), 2) for scheme in task.SCHEMES]
    layers = [numbers_in(task.build_to_use(student, *call).start.layers[1]) for call in calls]
    for call, (weights, bias) in zip(calls, layers, strict=True):
        if set(weights) != {0.5} or bias != 0:
            fail(
                _("The output bias is `{found}`, but should be 0.", found=show(bias))
                if set(weights) == {0.5}
                else _("The output weights are `{found}`, not all 0.5.", found=show(weights)),
                at=student.build_model,
                mistake="output-layer-varies" if layers.count(layers[0]) < len(layers) else None,
                example=Example(call=f"build_model{call}"),
            )


@check("controlled")
def test_seed_decides_the_weights(student: Student, draw: Draw) -> None:
    """The hidden weights depend on `seed` alone, and differ from seed to seed."""
    for scheme in ("random", "large"):
        a, b = draw.sample(range(1, 10_000), 2)
        first, second = (task.seeded_weights(student, scheme, seed) for seed in (a, b))
        # Weights that were never drawn are the fault of the scheme, not of the seeding.
        if np.array_equal(first, second) and np.ptp(first):
            hint = _("Find the generator that draws them, and print the seed that it is given.")
            message = _("Seeds {a} and {b} give the same weights.", a=a, b=b)
            fail(message, at=student.build_model, hint=hint)


def any_model(student: Student, scheme: str, seed: int) -> Network:
    """Wrong layers cost their own check. Their weights may be right all the same."""
    network = task.build(student, scheme, seed)
    network.expect_trainable()
    return network


def expect_normal(student: Student, variant: Numbers, scheme: str) -> None:
    weights, deviation = pooled_weights(student, scheme), variant[DEVIATIONS[scheme]]
    mean, spread, error = weights.mean(), weights.std(), 1 / np.sqrt(weights.size)
    is_plenty = weights.size > POOLED_SEEDS * task.UNITS
    is_flat = is_plenty and np.mean(((weights - mean) / spread) ** 4) < FLATTEST_KURTOSIS
    if is_flat:
        message = _(
            "The `{scheme}` weights lie between {lo} and {hi}, too evenly to be normal.",
            scheme=scheme,
            lo=f"{weights.min():.2f}",
            hi=f"{weights.max():.2f}",
        )
        hint = _("`randn` and `normal_` are normal. `rand` and a new `nn.Linear` are uniform.")
        fail(message, at=student.build_model, hint=hint)
    too_far = abs(spread / deviation - 1) > max(DEVIATION_MARGIN, 2.5 * error)
    if too_far or abs(mean) > 5 * error * deviation:
        message = _(
            "Over {count} seeds, the `{scheme}` weights have mean {mean} and deviation {spread}.",
            count=POOLED_SEEDS,
            scheme=scheme,
            mean=f"{mean:.3g}",
            spread=f"{spread:.3g}",
        )
        hint = _("They should have mean 0 and deviation {deviation}.", deviation=deviation)
        is_variance = is_variance_confused(student, variant)
        fail(message, at=student.build_model, hint=NOT_THE_VARIANCE if is_variance else hint)


def pooled_weights(student: Student, scheme: str) -> Array:
    """Seeds that repeat their weights cost `controlled`. Here they only leave less to go by."""
    first = any_model(student, scheme, 0)
    weight = first.start.layers[0].weight
    if len(np.unique(weight)) < max(weight.size - 1, 2):
        message = _("With `{scheme}`, the hidden weights are not drawn one by one.", scheme=scheme)
        hint = _("Some of them are equal. Each entry of the matrix needs a draw of its own.")
        example = Example(call=f"build_model{scheme, 0}", found=show(weight))
        fail(message, at=first.model, hint=hint, example=example)
    models = (student.build_model(scheme, seed) for seed in range(POOLED_SEEDS))
    inputs, activation = first.start.widths[0], first.start.activation
    networks = (Network.on_trust(model, inputs, activation) for model in models)
    draws = {tuple(network.start.layers[0].weight.ravel()) for network in networks}
    return np.concatenate(sorted(draws))


def is_variance_confused(student: Student, variant: Numbers) -> bool:
    """Both schemes must show it, as one deviation may be near a square or a root by chance."""
    asked = np.array([variant[name] for name in DEVIATIONS.values()], float)
    with suppress(SubmissionError):
        found = [pooled_weights(student, scheme).std() for scheme in DEVIATIONS]
        return any(np.allclose(found, asked**power, DEVIATION_MARGIN) for power in (2, 0.5))
    return False


def numbers_in(layer: Layer) -> tuple[list[float], float]:
    return layer.weight.ravel().tolist(), 0.0 if layer.bias is None else layer.bias.item()
