"""`xor`, `forward` and `fit_xor`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import nan

import numpy as np

from common.logits import CORNERS, SOLVED, XOR, cross_entropy, expect_fits_xor
from grader.checks import (
    CheckFailure,
    Draw,
    Example,
    Report,
    Student,
    StudentError,
    SubmissionError,
    Text,
    _,
    as_array,
    as_number,
    check,
    expect,
    expect_error,
    fail,
    hinting,
    matches,
)
from grader.checks.networks import logits_of
from grader.figures import Bar, Bars
from warmup.example import (
    ONLY_BITS,
    TWO_ENTRIES,
    blame_dense,
    builds_on_dense,
    expect_pass,
)
from warmup.hidden_layers import (
    FINE,
    FINE_X,
    Layer,
    Vector,
    dense,
    draw_layer,
    draw_vector,
    forward,
)
from warmup.trained import EXAMPLE_SEED, expect_tanh_network, fit, fit_example

BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]
SUM_NETWORK = {"W1": [[1, 1], [1, 1]], "b1": [0, -1], "W2": [[1, -2]], "b2": [0]}


@check("xor")
def test_truth_table(student: Student, report: Report) -> None:
    """`xor` gives the whole truth table."""
    found = [as_number(student.xor(x)) for x in BITS]
    bars = [Bar(Text.verbatim(f"xor({x})"), y) for x, y in zip(BITS, found, strict=True)]
    report.figure(Bars(_("What your `xor` returns"), bars))

    def table(layer: Layer, relu: bool = True) -> Vector:
        return [float(forward(x, SUM_NETWORK, relu, layer)[0]) for x in BITS]

    if matches(found, table(dense)) or follows_from_dense(student, "xor", found, table):
        return
    for x, y in zip(BITS, table(dense), strict=True):
        blame_dense(student, student.xor, y, x)
    if matches(found, table(dense, relu=False)):
        message = _("`xor` gives what the sum network would give without ReLU.")
        fail(message, at=student.xor, mistake="no-activation")
    for x, y in zip(BITS, table(dense), strict=True):
        with hinting(_("Work out both hidden values for this input by hand, and print your own.")):
            expect(student.xor(x), y)


@check("xor")
def test_only_two_bits(student: Student, draw: Draw) -> None:
    """`xor` raises `ValueError` unless it is given exactly two bits."""
    as_number(student.xor([0, 1]))
    too_large, between = draw.randint(2, 9), draw.randint(1, 9) / 10
    for x in ([too_large, 0], [0, between], [-1, 1], [0, 1, 0], [1], [], [1, nan]):
        with hinting(ONLY_BITS if len(x) == 2 else TWO_ENTRIES), expect_error(ValueError):
            student.xor(x)


@check("forward")
def test_forward_with_relu(student: Student, draw: Draw) -> None:
    """`forward` returns the prediction and the cache for a network of any size."""
    expect_forward_passes(student, draw)


@check("forward")
def test_forward_without_relu(student: Student, draw: Draw) -> None:
    """With `relu=False`, `forward` passes `z` on unchanged."""
    expect_forward_passes(student, draw, relu=False)


@check("fit")
def test_another_seed(student: Student, draw: Draw) -> None:
    """`fit_xor` learns XOR from other seeds too."""
    seed, spare = draw.sample(range(EXAMPLE_SEED), 2)
    try:
        model, mlp = fit(student, seed)
        expect_tanh_network(model, mlp)
        logits = logits_of(model, CORNERS)
        if cross_entropy(logits, XOR) >= SOLVED:  # right code can meet an unlucky start
            seed = spare
            logits = logits_of(fit(student, seed)[0], CORNERS)
        expect_fits_xor(logits, model)
    except CheckFailure as failure:  # the handout's seed may not show it
        failure.example = failure.example or Example(f"fit_xor({seed})")
        raise
    weights = fit_example(student)[1].flat
    hint = _(
        "Follow `seed` through your code. Whatever draws random numbers, as a new layer does, must "
        "come after its generator is seeded with it. PyTorch, NumPy and `random` each have their "
        "own, and `nn.Linear` draws from PyTorch's."
    )
    if np.array_equal(mlp.flat, weights):
        fail(_("Two different seeds gave the very same weights."), at=model, hint=hint)
    if not repeats(student, 0):
        if repeats(student, 1):
            hint = _("Seed 1 does repeat. Look for a test like `if seed:`, which passes over 0.")
        message = _("The same seed gave different weights in two calls.")
        fail(message, at=model, hint=hint, example=Example("fit_xor(0)"))


def repeats(student: Student, seed: int) -> bool:
    first, again = (fit(student, seed)[1].flat for _call in range(2))
    return again.shape == first.shape and np.allclose(again, first, atol=0.01, equal_nan=True)


def expect_forward_passes(student: Student, draw: Draw, **options: bool) -> None:
    relu = options.get("relu", True)
    calls = []
    for inputs, units, sign in ((2, 2, -1), (3, 5, 1), (1, 3, -1)):
        x = draw_vector(draw, inputs)
        w1, b1 = draw_layer(draw, x, units)
        w2, b2 = draw_layer(draw, dense(x, w1, b1, relu), 1, sign)
        calls.append((x, {"W1": w1, "b1": b1, "W2": w2, "b2": b2}))
    for x, params in (*calls, (FINE_X, FINE)):
        right, through = forward(x, params, relu), partial(forward, x, params, relu)
        with suppress(StudentError):
            found = student.forward(x, params, **options)
            if matches(found, right) or follows_from_dense(student, "forward", found, through):
                continue
        blame_dense(student, student.forward, right, x, params, relu)
        without_relu = forward(x, params, relu=False)[1]
        expect_pass(student.forward(x, params, **options), right[1], without_relu)


def follows_from_dense(
    student: Student, name: str, found: object, through: Callable[[Layer], object]
) -> bool:
    """Right use of a faulty `dense` is not charged again, unless that `dense` is a constant."""
    seen: set[float] = set()

    def own_dense(x: Vector, weights: list[Vector], bias: Vector, relu: bool) -> Vector:
        outputs = as_array(student.dense(x, weights, bias, relu=relu), shape=(len(bias),))
        seen.update(outputs)
        return list(outputs.tolist())

    with suppress(SubmissionError):
        if builds_on_dense(getattr(student, name)):
            return matches(found, through(own_dense)) and len(seen) > 1
    return False
