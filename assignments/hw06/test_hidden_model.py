"""`build_model`: the three hidden layers, and all that must stay the same around them."""

import numpy as np

from common.mlp import Layer
from grader.checks import Draw, Example, Student, _, check, fail, show
from hw06 import task

POOLED_SEEDS = 64  # 512 weights, whose deviation is then known to 3%
DEVIATION_MARGIN = 0.15
FLATTEST_KURTOSIS = 2.1  # a normal distribution has 3, and a uniform one 1.8


@check("schemes")
def test_zeros(student: Student, draw: Draw) -> None:
    """With `"zeros"`, the hidden weights are 0 whatever the seed."""
    task.expect_zero_layer(task.build(student, "zeros", draw.randint(1, 9999)))


@check("schemes")
def test_random(student: Student) -> None:
    """With `"random"`, the hidden weights are normal, with mean 0 and deviation 0.5."""
    expect_normal(student, "random", 0.5)


@check("schemes")
def test_large(student: Student) -> None:
    """With `"large"`, the hidden weights are normal, with mean 0 and deviation 20."""
    expect_normal(student, "large", 20)


@check("controlled")
def test_output_layer(student: Student, draw: Draw) -> None:
    """Every output weight is 0.5 and the output bias is 0, whatever the scheme and the seed."""
    calls = [(scheme, seed) for seed in draw.sample(range(10_000), 2) for scheme in task.SCHEMES]
    layers = [numbers_in(task.build_to_use(student, *call).start.layers[1]) for call in calls]
    for call, (weights, bias) in zip(calls, layers, strict=True):
        if set(weights) != {0.5} or bias != 0:
            fail(
                _(
                    "The output layer has weights `{w}` and bias `{b}`.",
                    w=show(weights),
                    b=show(bias),
                ),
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
            hint = _("Seed with the argument `seed`, not with a fixed number.")
            message = _("Seeds {a} and {b} give the same weights.", a=a, b=b)
            fail(message, at=student.build_model, hint=hint)


def expect_normal(student: Student, scheme: str, deviation: float) -> None:
    first = task.build(student, scheme, 0)
    task.expect_hidden_layer(first)
    if len(np.unique(first.start.layers[0].weight)) < 2 * task.UNITS - 1:
        message = _("With `{scheme}`, the hidden weights are not drawn one by one.", scheme=scheme)
        fail(message, at=first.model)
    networks = [first.alike(student.build_model(scheme, seed)) for seed in range(POOLED_SEEDS)]
    for network in networks:
        task.expect_hidden_layer(network)
    # Seeds that repeat their weights cost `controlled`. Here they only leave less to go by.
    weights = np.unique([network.start.layers[0].weight for network in networks], axis=0)
    error = 1 / np.sqrt(weights.size)
    mean, spread = weights.mean(), weights.std()
    too_far = abs(spread / deviation - 1) > max(DEVIATION_MARGIN, 2.5 * error)
    if too_far or abs(mean) > 5 * error * deviation:
        message = _(
            "Over {count} seeds, the `{scheme}` weights have mean {mean} and deviation {spread}.",
            count=POOLED_SEEDS,
            scheme=scheme,
            mean=f"{mean:.3g}",
            spread=f"{spread:.3g}",
        )
        fail(message, at=first.model, hint=_("`std` is the deviation itself, not the variance."))
    kurtosis = np.mean(((weights - mean) / spread) ** 4)
    if len(weights) > POOLED_SEEDS / 2 and kurtosis < FLATTEST_KURTOSIS:
        message = _("The `{scheme}` weights are spread too evenly to be normal.", scheme=scheme)
        fail(message, at=first.model, hint=_("`randn` is normal, and `rand` is uniform."))


def numbers_in(layer: Layer) -> tuple[list[float], float]:
    return layer.weight.ravel().tolist(), 0.0 if layer.bias is None else layer.bias.item()
