"""Judges a student's `train` by replay.

Some starts make rounding matter: saturated or tiny weights, or a sample right on a kink. So a run
that misses its replay is no verdict yet. `train` gets a second try from a *calm* start, one that
is known to give the same run on any machine, and only missing from there is a fault.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from grader.checks import Array, Located, _, fail
from grader.checks.experiments.agreement import (
    CLOSE_STEPS,
    departure,
    is_sound,
    same_ending,
    same_update,
)
from grader.checks.experiments.replay import Recipe, Run, replay, replay_all, replay_nudged
from grader.checks.experiments.run_tables import Margin
from grader.checks.experiments.training_fault import Fault, Slip, matching_slip
from grader.checks.networks.mlp import Mlp

CANDIDATES = 8
NUDGES = 4
TELLING_STEPS = 8  # enough to tell slips apart, and too few for a wrong run to turn chaotic


@dataclass
class TrainingCheck:
    recipe: Recipe
    train: Callable[[Mlp, int], Run]  # the student's, on a model with these weights, for so long
    final: Margin = field(default=Margin(1e-4, 0.05))  # for the last loss of a long run
    seed: int = 0
    nearby: bool = False  # calm starts lie near the student's own, as their data and rate need
    slips: Sequence[Slip] = ()  # those that only this assignment invites

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(self.seed)

    def follows(self, run: Run, right: Run, slack: float = 1) -> bool:
        if departure(run, right, slack):
            return False
        if run.records and run.steps > CLOSE_STEPS:
            return same_ending(run, right, self.recipe, self.final, slack)
        return same_update(run, right, slack)

    def fault_in(self, run: Run, right: Run | None = None) -> Fault | None:
        """`right` saves a replay, where the caller has made it already."""
        right = right or replay(run.start, self.recipe, run.steps)
        if self.follows(run, right):
            return None
        if run.records and run.steps > CLOSE_STEPS:
            fault = self._miss(lambda: self._calm_run(run.start, run.steps, run.records, right))
        else:
            fault = self.fault_from_calm(run.start, run.steps, run.records)
        if fault and (left := departure(fault.run, fault.right)):
            # Only the figure that misses from a calm start too is to blame.
            blamed = _only(run, {"loss", left.name})
            run = blamed if departure(blamed, right) else run
        return fault and replace(fault, run=run, right=right)

    def fault_from_calm(self, like: Mlp, steps: int, names: Collection[str]) -> Fault | None:
        """Try `train` from weights that it has never seen."""
        return self._miss(lambda: self.calm_run(like, steps, names))

    def expect_steep_start(self, like: Mlp, names: Collection[str], at: Located) -> None:
        """Call it once ordinary starts pass: their gradients are too small for clipping to show."""
        flat, units = like.flat.copy(), like.widths[1]
        if self.recipe.loss == "mse":
            flat[-1] += 20
        else:  # its slope is at most 1, so the size must come from the output weights
            flat[:] = 0
            flat[-1 - units :] = [*np.resize([4, -4], units), 3]
        steep, judge = like.with_flat(flat), replace(self, nearby=True)
        if fault := judge._miss(lambda: judge._calm_run(steep, 2, names)):
            which = _(
                "Your model was given weights at which the gradients are large. It does train "
                "rightly from ordinary ones, so look for what limits gradients, as "
                "`clip_grad_norm_` does."
            )
            fault.fail(which, at)

    def calm_run(self, like: Mlp, steps: int, names: Collection[str]) -> Run | None:
        """The right run from a calm start, cut short if the rate is too high for a longer one.

        To find none is no fault of the student's, unless their own start overflows as well.
        """
        tries = (self._calm_run(like, length, names) for length in (steps, min(steps, 3), 1))
        calm = next(filter(None, tries), None)
        if calm is None and not is_sound(replay(like, self.recipe, 2)).all():
            fail(_("Training overflows at once with numbers this large, so it cannot be checked."))
        return calm

    def _calm_run(
        self, like: Mlp, steps: int, names: Collection[str], ending_like: Run | None = None
    ) -> Run | None:
        """A run whose records under `names` no nudge disturbs; None where all are chaotic.

        It ends like `ending_like`, so that a run that gets stuck is tried again on one that does.
        """
        centre = like.flat if self.nearby else 0
        for spread in self._spreads(like):
            draws = centre + spread * self._rng.uniform(-1, 1, (CANDIDATES, like.flat.size))
            starts = [like.with_flat(draw.astype(np.float32).astype(float)) for draw in draws]
            others = replay_nudged(starts, self.recipe, steps, NUDGES)
            calm = (
                run
                for index, run in enumerate(replay_all(starts, self.recipe, steps))
                if is_sound(run).all()
                and all(
                    self.follows(_only(other, names), run, slack=0.25)
                    for other in others[index * NUDGES :][:NUDGES]
                )
            )
            if ending_like:
                last = ending_like.losses[-1]
                calm = (run for run in sorted(calm, key=lambda run: abs(run.losses[-1] - last)))
            if found := next(calm, None):
                return found
        return None

    def _spreads(self, like: Mlp) -> list[float | Array]:
        """How far from the centre to look for a calm start, attempt by attempt.

        Large weights round coarsely, so the error must be made large beside them. Large inputs
        magnify any change, so it must be kept small.
        """
        if not self.nearby:
            return [0.7] * 3
        size = abs(like.flat)
        return [0.1, 0.1, 0.1 + 0.01 * size, 0.1 + 0.05 * size, 0.01 * size, 1e-3, 1e-5]

    def _miss(self, next_calm: Callable[[], Run | None]) -> Fault | None:
        """Nudges only sample what rounding may do, so it takes two misses to make a fault."""
        misses = []
        for _try in range(2):
            if not (calm := next_calm()):
                return None
            if self.follows(run := self.train(calm.start, calm.steps), calm):
                return None
            misses.append((run, calm))
        short, first = (self.train(run.start, steps) for steps in (TELLING_STEPS, 1))
        slip = matching_slip(short, first.end, self.recipe, self.slips)
        return Fault(self.recipe, *misses[0], slip, self.train)


def _only(run: Run, names: Collection[str]) -> Run:
    return replace(run, records={name: run.records[name] for name in names})
