"""The known ways to train wrongly. One is named only if its replay matches the student's run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from common.mlp import Mlp
from grader.checks import Text, _
from oracles.agreement import RECORD, departure, same_update
from oracles.replay import Recipe, Run, loss_of, replay


@dataclass(frozen=True)
class Slip:
    mistake: str | None
    what: Text  # a sentence on what the code does
    changes: Mapping[str, Any]  # to the recipe


NEVER_CLEARED = Slip(
    "missing-zero-grad",
    _("Each step's gradients are added to those of all the steps before it."),
    {"accumulates": True},
)
SQUASHED = Slip(
    "sigmoid-before-logits-loss",
    _("The output goes through a sigmoid, and the loss then applies another."),
    {"squashed": True},
)
SUMMED = Slip(
    "wrong-loss", _("The loss is summed over the samples, not averaged."), {"summed": True}
)
BROADCAST = Slip(
    "label-broadcast",
    _("Every output is compared with every label, not just with its own."),
    {"broadcast": True},
)
LATE = Slip(
    None,
    _("Your losses are one step ahead: each is taken after its update. Take it before."),
    {"late": True},
)
SQUARED = _("The loss is a squared error, not binary cross-entropy.")


def with_slips(recipe: Recipe, slips: list[Slip]) -> Recipe:
    for slip in slips:
        recipe = replace(recipe, **slip.changes)
    return recipe


def diagnose(
    run: Run, first_step: Mlp, recipe: Recipe, also: Sequence[Slip] = ()
) -> list[Slip] | None:
    """The fewest slips that explain a short run. `first_step` is the weights after one update.

    `also` has slips that only this assignment invites.
    """
    losses = {"loss": run.losses} if run.records else {}
    evidence = replace(run, records=losses)
    for slips in sorted(_suspects(evidence, first_step, recipe, also), key=_unlikeliness):
        wrong = replay(run.start, with_slips(recipe, slips), run.steps)
        if not departure(evidence, wrong) and same_update(evidence, wrong):
            return slips
    return None


def _unlikeliness(slips: list[Slip]) -> tuple[int, bool]:
    """A rate that was fitted to the run explains less: to SGD, a summed loss is a higher rate."""
    return len(slips), any("rate" in slip.changes for slip in slips)


def _suspects(
    run: Run, first_step: Mlp, recipe: Recipe, also: Sequence[Slip]
) -> Iterator[list[Slip]]:
    # Without a loss to look at, labels and losses are too many to tell apart.
    data = [*(_wrong_labels(recipe) if run.records else []), *([slip] for slip in also)]
    timings = [([], run.start), ([LATE], first_step)] if run.records else [([], run.start)]
    for loss, samples, (timing, seen) in product(
        [[], *_wrong_losses(recipe)], [[], *data], timings
    ):
        objective = with_slips(recipe, loss + samples)
        if run.records and not RECORD.allows(run.losses[0], loss_of(seen, objective)):
            continue
        for update in [[], *_wrong_updates(run.start, first_step, objective)]:
            slips = [*loss, *samples, *update, *timing]
            yield slips
            yield [NEVER_CLEARED, *slips]


def _wrong_losses(recipe: Recipe) -> list[list[Slip]]:
    kinds: list[list[Slip]] = [[], [BROADCAST]]
    if recipe.loss == "bce":
        kinds += [
            [SQUASHED],
            [Slip("wrong-loss", SQUARED, {"loss": "mse"})],
            [Slip("wrong-loss", SQUARED, {"loss": "mse", "squashed": True})],
        ]
    return [*kinds[1:], *([*kind, SUMMED] for kind in kinds)]


def _wrong_labels(recipe: Recipe) -> list[list[Slip]]:
    """Every other truth table, and -1 in place of 0."""
    if recipe.loss != "bce" or len(recipe.y) > 4:
        return []
    right = tuple(map(int, recipe.y))
    tables = [*product((0, 1), repeat=len(right)), tuple(2 * label - 1 for label in right)]
    return [
        [
            Slip(
                "wrong-labels",
                _("The labels are `{found}`, not `{right}`.", found=list(y), right=list(right)),
                {"y": np.array(y, dtype=np.float64)},
            )
        ]
        for y in tables
        if y != right
    ]


def _wrong_updates(start: Mlp, first_step: Mlp, recipe: Recipe) -> Iterator[list[Slip]]:
    """Either optimiser, at the rate that the first update gives away."""
    moved = first_step.flat - start.flat
    for optimiser, name in (("adam", "Adam"), ("sgd", "SGD")):
        unit = replay(start, with_slips(recipe, [_optimiser(optimiser, name, 1)]), 1).end.flat
        direction = unit - start.flat
        rate = float(f"{moved @ direction / (direction @ direction + 1e-300):.4g}")
        if not 0 < rate < 1e6:
            continue
        if optimiser != recipe.optimiser:
            yield [_optimiser(optimiser, name, rate)]
        elif abs(rate / recipe.rate - 1) > 1e-3:
            what = _(
                "The learning rate is {found}, not {right}.",
                found=f"{rate:g}",
                right=f"{recipe.rate:g}",
            )
            yield [Slip("wrong-learning-rate", what, {"rate": rate})]


def _optimiser(optimiser: str, name: str, rate: float) -> Slip:
    what = _("The optimiser is {name}, which is not the one asked for.", name=name)
    return Slip(None, what, {"optimiser": optimiser, "rate": rate})
