"""Whether a run is the one that a replay predicts, as far as rounding lets anyone tell."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader.checks.experiments.replay import Recipe, Run, loss_of
from grader.checks.experiments.run_tables import Margin
from grader.checks.networks.mlp import sigmoid

CLOSE_STEPS = 20  # after these, honest runs drift apart
RECORD = Margin(1e-4, 1e-3)
PROBABILITY = Margin(0.02)
LARGEST_NORM = 1e18  # float32 cannot square much more


@dataclass(frozen=True)
class Departure:
    """The first recorded figure that is not the replay's."""

    name: str
    step: int


def is_sound(run: Run) -> NDArray[np.bool_]:
    """For each step, whether the run has yet to blow up. Large data starts at a large loss."""
    limit = np.clip(100 * run.losses[0], 1e12, 1e30)  # float32 soon overflows beyond it
    return np.logical_and.accumulate(run.losses < limit)


def departure(run: Run, right: Run, slack: float = 1) -> Departure | None:
    """A wrong loss comes first, since it explains the other figures."""
    steps = int(is_sound(right)[: min(run.steps, CLOSE_STEPS)].sum())
    for name in sorted(run.records, key=lambda name: name != "loss"):
        found, expected = run.records[name][:steps], right.records[name][:steps]
        margin = slack * np.maximum(RECORD.absolute, RECORD.relative * abs(expected))
        close = abs(found - expected) <= margin
        if name != "loss":
            close |= abs(expected) > LARGEST_NORM
        if not close.all():
            return Departure(name, int(close.argmin()))
    return None


def same_update(run: Run, right: Run, slack: float = 1) -> bool:
    """Whether the weights end alike, to 0.2% of the furthest that any has moved."""
    if not is_sound(right).all():
        return True
    end = right.end.flat
    margin = 2e-3 * abs(end - right.start.flat).max() + 3e-5 * np.maximum(1, abs(end))
    return bool((abs(run.end.flat - end) <= slack * margin).all())


def same_ending(run: Run, right: Run, recipe: Recipe, final: Margin, slack: float = 1) -> bool:
    """Whether the last loss agrees, both as it was recorded and as the trained weights give it."""
    if not is_sound(right).all():
        return not is_sound(run).all()
    if recipe.loss == "bce":  # stuck runs may share a loss, yet be stuck on other samples
        found, expected = (sigmoid(each.end(recipe.x)) for each in (run, right))
        if not (abs(found - expected) <= slack * PROBABILITY.absolute).all():
            return False
    recorded = Margin(slack * final.absolute, slack * final.relative)
    # Nobody rounded the weights, so a small loss can be held to its own size.
    recomputed = Margin(recorded.absolute / 100, recorded.relative)
    return recorded.allows(run.losses[-1], right.losses[-1]) and recomputed.allows(
        loss_of(run.end, recipe), loss_of(right.end, recipe)
    )
