"""Whether a model's starting weights are random, and decided by its seed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np

from grader.checks import _, fail
from grader.checks.networks.mlp import Mlp
from grader.checks.networks.shallow import Network, expect_repeatable, same_weights

SEEDS = (318, 7046)  # not drawn, so that this runs before a slow `train` can use up the time


def expect_random_start(build: Callable[[int], Network]) -> None:
    """`build(seed)` depends on `seed` alone, and differs from seed to seed and from unit to unit.

    The mistakes are `unseeded-init`, `symmetric-init` and `same-init-every-seed`.
    """
    first, second = (expect_repeatable(partial(build, seed), "unseeded-init") for seed in SEEDS)
    for seed, network in zip(SEEDS, (first, second), strict=True):
        if units := _equal_units(network.start):
            message = _(
                "With {hidden} units and seed {seed}, hidden units {a} and {b} have the same "
                "weights, going in and coming out.",
                hidden=network.start.widths[1],
                seed=seed,
                a=units[0],
                b=units[1],
            )
            fail(message, at=network.model, mistake="symmetric-init")
    if same_weights(first.start, second.start):
        message = _("Seeds {a} and {b} give the same weights.", a=SEEDS[0], b=SEEDS[1])
        fail(message, at=first.model, mistake="same-init-every-seed")


def _equal_units(mlp: Mlp) -> tuple[int, int] | None:
    """Two units that no training can tell apart. One differing weight, in or out, is enough."""
    hidden, output = mlp.layers
    biases = [] if hidden.bias is None else [hidden.bias]
    units = np.column_stack([hidden.weight, *biases, output.weight.T]).tolist()
    pairs = combinations(range(len(units)), 2)
    return next(((a, b) for a, b in pairs if units[a] == units[b]), None)
