"""`build_model`, on widths and seeds that the student has not seen."""

from itertools import combinations

import numpy as np

from common.mlp import Mlp
from common.shallow import expect_repeatable, same_weights
from grader.checks import Draw, Student, _, check, fail
from hw05 import task


@check("model")
def test_any_width(student: Student, draw: Draw) -> None:
    """`build_model` gives a 2→hidden→1 Tanh model that returns logits, at any width."""
    for hidden in (*task.WIDTHS, draw.randint(3, 7)):
        task.expect_xor_model(task.build(student, hidden, draw.randint(1, 9999)), hidden)


@check("reproducible")
def test_seed_decides_the_start(student: Student, draw: Draw) -> None:
    """The start depends on `seed` alone, and differs from seed to seed and from unit to unit."""
    for hidden in task.WIDTHS:
        starts = {
            seed: start_of(student, hidden, seed) for seed in draw.sample(range(1, 10_000), 2)
        }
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
    network = expect_repeatable(lambda: task.build_to_train(student, hidden, seed), "unseeded-init")
    return network.start


def equal_units(mlp: Mlp) -> tuple[int, int] | None:
    """Two units that no training can tell apart. One differing weight, in or out, is enough."""
    hidden, output = mlp.layers
    biases = [] if hidden.bias is None else [hidden.bias]
    units = np.column_stack([hidden.weight, *biases, output.weight.T]).tolist()
    return next(
        ((a, b) for a, b in combinations(range(len(units)), 2) if units[a] == units[b]), None
    )
