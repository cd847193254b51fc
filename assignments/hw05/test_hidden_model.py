"""`build_model`, on widths and seeds that the student has not seen.

They are not drawn, so that these checks run before a slow `train` can use up the time.
"""

from itertools import combinations

import numpy as np

from grader.checks import Numbers, Student, _, check, fail
from grader.checks.networks import Mlp, expect_repeatable, same_weights
from hw05 import task

SEEDS = (318, 7046)


@check("model")
def test_any_width(student: Student, variant: Numbers) -> None:
    """`build_model` gives a 2→hidden→1 Tanh model that returns logits, at any width."""
    for hidden in (2, variant["wide"], 3, 5):
        task.expect_xor_model(student, hidden, 137 * hidden)


@check("reproducible")
def test_seed_decides_the_start(student: Student, variant: Numbers) -> None:
    """The start depends on `seed` alone, and differs from seed to seed and from unit to unit."""
    for hidden in (2, variant["wide"]):
        starts = {seed: start_of(student, hidden, seed) for seed in SEEDS}
        for seed, start in starts.items():
            if units := equal_units(start):
                message = _(
                    "In `build_model({hidden}, {seed})`, hidden units {a} and {b} have the same "
                    "weights, going in and coming out.",
                    hidden=hidden,
                    seed=seed,
                    a=units[0],
                    b=units[1],
                )
                fail(message, at=student.build_model, mistake="symmetric-init")
        if same_weights(*starts.values()):
            a, b = starts
            message = _("Seeds {a} and {b} give the same weights.", a=a, b=b)
            fail(message, at=student.build_model, mistake="same-init-every-seed")


def start_of(student: Student, hidden: int, seed: int) -> Mlp:
    return expect_repeatable(lambda: task.build(student, hidden, seed), "unseeded-init").start


def equal_units(mlp: Mlp) -> tuple[int, int] | None:
    """Two units that no training can tell apart. One differing weight, in or out, is enough."""
    hidden, output = mlp.layers
    biases = [] if hidden.bias is None else [hidden.bias]
    units = np.column_stack([hidden.weight, *biases, output.weight.T]).tolist()
    return next(
        ((a, b) for a, b in combinations(range(len(units)), 2) if units[a] == units[b]), None
    )
