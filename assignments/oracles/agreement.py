"""Whether a run is the one that a replay predicts, as far as rounding lets anyone tell."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from common.mlp import sigmoid
from common.run_tables import Tolerance
from oracles.replay import Recipe, Run, loss_of

CLOSE_STEPS = 20  # after these, honest runs drift apart
RECORD = Tolerance(1e-4, 1e-3)
PROBABILITY = Tolerance(0.02)
DIVERGED = 1e12  # beyond this, float32 soon overflows where float64 does not


@dataclass(frozen=True)
class Departure:
    """The first recorded figure that is not the replay's."""

    name: str
    step: int


def departure(run: Run, right: Run, slack: float = 1) -> Departure | None:
    """A wrong loss comes first, since it explains the other figures."""
    sound = np.logical_and.accumulate(right.losses[: min(run.steps, CLOSE_STEPS)] < DIVERGED)
    steps = int(sound.sum())
    for name in sorted(run.records, key=lambda name: name != "loss"):
        found, expected = run.records[name][:steps], right.records[name][:steps]
        margin = slack * np.maximum(RECORD.absolute, RECORD.relative * abs(expected))
        if not (close := abs(found - expected) <= margin).all():
            return Departure(name, int(close.argmin()))
    return None


def same_update(run: Run, right: Run, slack: float = 1) -> bool:
    """Whether the weights end alike, to 0.2% of the furthest that any has moved."""
    if not (right.losses < DIVERGED).all():
        return True
    end = right.end.flat
    margin = 2e-3 * abs(end - right.start.flat).max() + 3e-5 * np.maximum(1, abs(end))
    return bool((abs(run.end.flat - end) <= slack * margin).all())


def same_ending(run: Run, right: Run, recipe: Recipe, final: Tolerance, slack: float = 1) -> bool:
    """Whether the last loss agrees, both as it was recorded and as the trained weights give it."""
    if not right.losses[-1] < DIVERGED:
        return not run.losses[-1] < DIVERGED
    if recipe.loss == "bce":  # stuck runs may share a loss, yet be stuck on other samples
        found, expected = (sigmoid(each.end(recipe.x)) for each in (run, right))
        if not (abs(found - expected) <= slack * PROBABILITY.absolute).all():
            return False
    recorded = Tolerance(slack * final.absolute, slack * final.relative)
    # Nobody rounded the weights, so a small loss can be held to its own size.
    recomputed = Tolerance(recorded.absolute / 100, recorded.relative)
    return recorded.allows(run.losses[-1], right.losses[-1]) and recomputed.allows(
        loss_of(run.end, recipe), loss_of(right.end, recipe)
    )
