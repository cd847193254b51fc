"""Judges a student's `train` by replay.

Some starts make rounding matter: saturated or tiny weights, or a sample right on a kink. So a run
that misses its replay is no verdict yet. `train` gets a second try from a *calm* start, one that
is known to give the same run on any machine, and only missing from there is a fault.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from common.mlp import Mlp
from common.run_tables import Tolerance
from common.shallow import same_weights
from grader.checks import Array, Example, Located, Text, _, fail, show
from grader.figures import Line, Mark, Plot, Rule
from oracles.agreement import CLOSE_STEPS, departure, is_sound, same_ending, same_update
from oracles.replay import Recipe, Run, replay, replay_all, replay_nudged
from oracles.training_mistakes import LATE, Slip, diagnose

CANDIDATES = 8
NUDGES = 4
DIAGNOSED_STEPS = 8  # enough to tell slips apart, and too few for a wrong run to turn chaotic


@dataclass(frozen=True)
class Fault:
    run: Run
    right: Run
    slips: list[Slip] | None  # None if no known ones explain it; empty if the updates are right

    @property
    def is_only_late(self) -> bool:
        """Whether the training is right, and only the losses are taken at the wrong moment."""
        return self.slips == [LATE]

    def fail(
        self, which: Text, at: Located, mistakes: Collection[str], credit: float = 0
    ) -> NoReturn:
        """`which` is a sentence on what was run. Of the known mistakes, `mistakes` may be named."""
        found, hint, example = self._symptom()
        slips = self.slips or []
        for slip in slips:
            found = _("{first} {second}", first=found, second=slip.what)
        fail(
            _("{first} {second}", first=which, second=found),
            at=at,
            mistake=next((slip.mistake for slip in slips if slip.mistake in mistakes), None),
            hint=None if slips else hint,
            example=example,
            credit=credit,
        )

    def figure(self, caption: Text) -> Plot:
        """The two loss curves, and the step at which they part."""
        steps = list(map(float, range(self.run.steps)))
        found, right = self.run.losses.tolist(), self.right.losses[: len(steps)].tolist()
        marks: list[Mark] = [
            Line([*steps], right, _("The recipe, from the same weights"), "expected", dashed=True),
            Line([*steps], found, _("Your `train`")),
        ]
        if (left := departure(self.run, self.right)) and left.name == "loss":
            label = _("They part at step {step}", step=left.step)
            marks.append(Rule(x=left.step, label=label, tone="bad"))
        title = _("Your loss curve beside the right one")
        is_long = self.run.steps > CLOSE_STEPS
        return Plot(title, marks, _("Step"), _("Loss"), log_y=is_long, caption=caption)

    def _symptom(self) -> tuple[Text, Text | None, Example | None]:
        run, right = self.run, self.right
        if same_weights(run.start, run.end):
            hint = _(
                "Update the model that was passed in, not a copy. Each step needs `backward()` "
                "and then `step()`, with no `zero_grad()` between the two."
            )
            return _("`train` left every weight of the model as it was."), hint, None
        if left := departure(run, right):
            message = _(
                "At step {step}, counting from 0, `{name}` is {found}, but should be {right}.",
                step=left.step,
                name=left.name,
                found=f"{run.records[left.name][left.step]:.5g}",
                right=f"{right.records[left.name][left.step]:.5g}",
            )
            shown = slice(min(left.step + 3, run.steps))
            found, expected = (show(r.records[left.name][shown].round(5)) for r in (run, right))
            return (
                message,
                self._hint(left.name, left.step),
                Example(found=found, expected=expected),
            )
        if run.records and run.steps > CLOSE_STEPS:
            message = _("The first steps are right, but the run does not end where it should.")
            return message, _("Make every one of the updates, in the same way to the end."), None
        found, expected = (show(r.end.flat.round(4)) for r in (run, right))
        message = _("The weights that `train` leaves in the model are not the right ones.")
        hint = _("Make exactly `steps` updates, each to every weight and bias of both layers.")
        return message, hint, Example(found=found, expected=expected)

    def _hint(self, name: str, step: int) -> Text:
        found, right = self.run.records[name][:5], self.right.records[name][:5]
        if len(found) > 2 and np.allclose(found[:-1], right[1:], 1e-3, 1e-5):
            return _("Your figures are one step ahead. Take them before the update, not after it.")
        if name != "loss":
            return _("The losses are right, so look again at how the handout defines this figure.")
        if step == 0:
            return _("No update has been made yet, so look at the data and at the loss function.")
        return _("The first loss is right, so look at the optimiser and at the order of its calls.")


@dataclass
class TrainingCheck:
    recipe: Recipe
    train: Callable[[Mlp, int], Run]  # the student's, on a model with these weights, for so long
    final: Tolerance = field(default=Tolerance(1e-4, 0.05))  # for the last loss of a long run
    seed: int = 0
    nearby: bool = False  # calm starts lie near the student's own, as their data and rate need
    also: Sequence[Slip] = ()  # slips that only this assignment invites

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
        return fault and replace(fault, run=run, right=right)

    def fault_from_calm(self, like: Mlp, steps: int, names: Collection[str]) -> Fault | None:
        """Try `train` from weights that it has never seen."""
        return self._miss(lambda: self.calm_run(like, steps, names))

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
            calm = [
                run
                for index, run in enumerate(replay_all(starts, self.recipe, steps))
                if is_sound(run).all()
                and all(
                    self.follows(_only(other, names), run, slack=0.25)
                    for other in others[index * NUDGES :][:NUDGES]
                )
            ]
            if calm and ending_like:
                return min(calm, key=lambda run: abs(run.losses[-1] - ending_like.losses[-1]))
            if calm:
                return calm[0]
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
        short, first = (self.train(run.start, steps) for steps in (DIAGNOSED_STEPS, 1))
        return Fault(*misses[0], diagnose(short, first.end, self.recipe, self.also))


def _only(run: Run, names: Collection[str]) -> Run:
    return replace(run, records={name: run.records[name] for name in names})
