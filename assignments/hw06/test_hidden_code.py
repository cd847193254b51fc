"""`probe` and `train`, on weights and batches that the student has not seen."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from grader.checks import (
    Array,
    Draw,
    Numbers,
    Part,
    Student,
    SubmissionError,
    Text,
    _,
    as_number,
    check,
    fail,
    hinting,
    matches,
)
from grader.checks.experiments import Run, Slip, TrainingCheck, refuse_zero_loss
from grader.checks.networks import Layer, Mlp, Network, pre_activations, same_weights
from hw06 import task
from hw06.formula import expect_probed
from hw06.hidden_probe import right_probe

OTHER_WEIGHTS = _("`model` was given other weights and biases for this call.")
PROBED_BEFORE = _("`model` was given other weights and biases, and has been probed before.")
TRAINED_BEFORE = _("`model` has been through `train`, and was then given other weights and biases.")
LARGEST_LOGIT = 4  # beyond it, a sigmoid followed by `BCELoss` loses digits in float32


@check("probe")
def test_figures(student: Student, draw: Draw, part: Part) -> None:
    """`probe` finds the hidden outputs, the hidden gradients and the loss, for any weights."""
    groups = (["hidden"], ["grad_weight", "grad_bias"], ["loss"])
    for keys in groups:
        with part(), hinting(OTHER_WEIGHTS):
            for size, deviation in ((2, 0.7), (task.UNITS, 0.7), (9, 2)):
                expect_figures(student, draw, keys, size, deviation)
    with part(), hinting(OTHER_WEIGHTS):
        for keys in groups:
            expect_figures(student, draw, keys, size=1, deviation=0.7)


@check("probe")
def test_probe_only_looks(student: Student, draw: Draw) -> None:
    """`probe` changes no weight, and finds the right gradients whatever was done before."""
    network, mlp = drawn_network(student, draw, 0.7)
    x, y = drawn_batch(draw, 3)
    first = expect_fresh_gradients(student, network, mlp, (x, y), OTHER_WEIGHTS)
    for _call in range(2):
        expect_fresh_gradients(student, network, mlp, (x, y), PROBED_BEFORE, first)
    try:
        task.train(student, network, x, y, 1)  # it may leave gradients behind
    except SubmissionError:
        return  # `train` has its own item
    network.load(mlp)
    expect_fresh_gradients(student, network, mlp, (x, y), TRAINED_BEFORE, first)


@check("training")
def test_training(student: Student, draw: Draw, variant: Numbers) -> None:
    """`train` makes `steps` updates of plain SGD at rate 0.1, on any batch."""

    def train(x: Array, y: Array, start: Mlp, steps: int) -> Run:
        network = task.build_to_use(student)
        network.load(start)
        task.train(student, network, x, y, steps)
        return Run(start, network.weights(), steps, {})

    def ignores_batch(x: Array, y: Array, start: Mlp) -> bool:
        one, other = (train(*batch, start, 1).end.flat for batch in ((x, y), (-x, 1 - y)))
        return np.array_equal(one, other) and not np.array_equal(one, start.flat)

    like = task.build_to_use(student).start
    fixed_batch = dict(zip("xy", task.fixed_batch(variant), strict=True))
    slips = [Slip(fixed_batch, hint=task.NOT_THE_FIXED_BATCH)]
    for size, steps in ((7, draw.randint(3, 5)), (3, 100)):
        x, y = drawn_batch(draw, size)
        seed = draw.getrandbits(64)
        recipe = task.recipe(x, y)
        training_check = TrainingCheck(recipe, partial(train, x, y), seed=seed, slips=slips)
        if fault := training_check.fault_from_calm(like, steps, []):
            if not fault.slip and ignores_batch(x, y, fault.run.start):
                message = _("`train` gives the same weights whatever its `x` and `y` are.")
                fail(message, at=student.train, hint=_("Use them, not a batch from outside it."))
            which = _(
                "Your model was given other weights, and {steps} steps to train.", steps=steps
            )
            fault.fail(which, student.train)
        training_check.expect_steep_start(like, [], student.train)


def expect_figures(
    student: Student, draw: Draw, keys: list[str], size: int, deviation: float
) -> None:
    network, mlp = drawn_network(student, draw, deviation)
    x, y = drawn_batch(draw, size)
    right = {key: value for key, value in right_probe(mlp, x, y).items() if key in keys}
    found = task.probe(student, network, x, y)
    if "loss" in keys:
        refuse_zero_loss(as_number(found["loss"], "result['loss']"), student.probe)
    before_tanh = {"pre-activation-recorded": {"hidden": pre_activations(mlp, x)}}
    mistakes = before_tanh if "hidden" in keys else None
    expect_probed(student, network, (x, y), found, right, OTHER_WEIGHTS, mistakes)


def expect_fresh_gradients(
    student: Student,
    network: Network,
    mlp: Mlp,
    batch: tuple[Array, Array],
    setting: Text,
    first: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Probe once, and return the result. `first` is that of the first call."""
    left_over = network.gradients().layers[0]
    found = task.probe(student, network, *batch)
    if not same_weights(network.weights(), mlp):
        message = _("The model has other weights after `probe` than before it.")
        fail(message, at=student.probe, mistake="probe-updates-weights")
    right = right_probe(mlp, *batch)
    for key, old in (("grad_weight", left_over.weight), ("grad_bias", left_over.bias)):
        # A summed loss and a wrong `grad_bias` cost `test_figures`, and are not charged again.
        if key == "grad_bias" and not (key in right and matches(first, {key: right[key]})):
            continue
        summed = len(batch[0]) * right[key]
        if not matches(found[key], summed):
            fresh = summed if matches(found[key], summed + old) else right[key]
            stale = {"stale-gradients": {key: fresh + old}} if np.any(old) else None
            expect_probed(student, network, batch, found, {key: right[key]}, setting, stale)
    return found


def drawn_network(student: Student, draw: Draw, deviation: float) -> tuple[Network, Mlp]:
    network = task.build_to_use(student)
    weights = draw.normal(network.start.flat.size, deviation=deviation)
    mlp = network.start.with_flat(weights.round(2))
    hidden, output = mlp.layers
    bias = 0 if output.bias is None else abs(output.bias.item())
    shrink = min(1, LARGEST_LOGIT / (abs(output.weight).sum() + bias + 0.01))
    output = Layer(shrink * output.weight, None if output.bias is None else shrink * output.bias)
    network.load(mlp := replace(mlp, layers=[hidden, output]))
    return network, mlp


def drawn_batch(draw: Draw, size: int) -> tuple[Array, Array]:
    """Both labels are there, if there is room for both."""
    labels = [0, 1, *draw.integers(0, 1, size)][:size]
    return draw.normal(size, 2).round(1) + 0.05, np.array(draw.sample(labels, size), dtype=float)
