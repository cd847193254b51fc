"""Says how a run left its recipe.

A slip in the loop itself, such as a missing `zero_grad()`, is named by the engine, which watches
torch. It cannot know the recipe, so a wrong loss or rate is found here, by replaying it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NoReturn

import numpy as np

from grader.checks import Example, Located, Text, _, fail, show
from grader.checks.experiments.agreement import CLOSE_STEPS, departure, same_update
from grader.checks.experiments.records import refuse_zero_loss
from grader.checks.experiments.replay import Recipe, Run, loss_of, replay
from grader.checks.experiments.run_tables import Margin
from grader.checks.networks.mlp import Mlp
from grader.checks.networks.shallow import same_weights
from grader.checks.training.diagnosis import WHERE_TO_LOOK
from grader.figures import Line, Mark, Plot, Rule


@dataclass(frozen=True)
class Slip:
    changes: Mapping[str, Any]  # to the recipe
    what: Text | None = None  # a sentence on what the code does
    mistake: str | None = None
    hint: Text | None = None
    extra_steps: int = 0


ROUGHLY = Margin(2e-4, 2e-3)
RIGHT_UPDATES = Slip({})
LATE = Slip({"late": True}, hint=_("Your losses are one step ahead. Take each before its update."))
SUMMED = Slip(
    {"summed": True}, _("The loss is summed over the samples, not averaged."), "wrong-loss"
)
ADAMW = Slip(
    {"decay": 0.01},
    hint=_("That is `AdamW`, which also shrinks the weights. Use `torch.optim.Adam`."),
)
OFF_BY_ONE = [
    Slip({}, _("`train` makes one update too many."), extra_steps=1),
    Slip({}, _("`train` makes one update too few."), extra_steps=-1),
]
SQUARED = _("The loss is a squared error, not binary cross-entropy.")
# The engine names these. Replaying them saves rerunning a whole experiment in torch.
COMMON = [Slip({"accumulates": True}), Slip({"squashed": True}), Slip({"rate": 0})]


def wrong_labels(recipe: Recipe) -> list[Slip]:
    """The slips called `wrong-labels`: flipped, ±1, and for a few samples, any others."""
    labels = [int(y) for y in recipe.y]
    others = product((0, 1), repeat=len(labels)) if len(labels) <= 4 else [[1 - y for y in labels]]
    return [
        Slip({"y": np.array(y)}, _("The labels are `{found}`.", found=show([*y])), "wrong-labels")
        for y in [*others, [2 * y - 1 for y in labels]]
    ]


def matching_slip(run: Run, first_step: Mlp, recipe: Recipe, also: Sequence[Slip]) -> Slip | None:
    """The one whose replay is this short run. `first_step` is the weights after one update."""
    slips = [RIGHT_UPDATES, LATE, *COMMON, SUMMED, *also]
    if run.steps > 1:
        slips += OFF_BY_ONE
    if recipe.optimiser == "adam":
        slips.append(ADAMW)
    if recipe.loss == "bce":
        squared = ({"loss": "mse"}, {"loss": "mse", "squashed": True})
        slips += [Slip(changes, SQUARED, "wrong-loss") for changes in squared]
    seen = replace(run, records={"loss": run.losses} if run.records else {})
    # A fitted rate comes last, as it explains less: to SGD, a summed loss is a higher rate.
    for slip in (*slips, *_fitted_optimisers(run.start, first_step, recipe)):
        changed = replace(recipe, **slip.changes)
        is_first_loss_known = run.records and not changed.late
        if is_first_loss_known and not ROUGHLY.allows(run.losses[0], loss_of(run.start, changed)):
            continue  # which saves a replay
        wrong = replay(run.start, changed, run.steps + slip.extra_steps)
        if not departure(seen, wrong) and same_update(seen, wrong):
            return slip
    return None


def _fitted_optimisers(start: Mlp, first_step: Mlp, recipe: Recipe) -> Iterator[Slip]:
    """Either optimiser, at the rate that the first update gives away."""
    names: dict[Literal["adam", "sgd"], str] = {"adam": "Adam", "sgd": "SGD"}
    for optimiser, name in names.items():
        unit = replay(start, replace(recipe, optimiser=optimiser, rate=1), 1).end.flat - start.flat
        rate = float(f"{(first_step.flat - start.flat) @ unit / (unit @ unit + 1e-300):.4g}")
        changes = {"optimiser": optimiser, "rate": rate}
        if not 0 < rate < 1e6:
            continue
        if optimiser != recipe.optimiser:
            what = _("The optimiser is {name}, which is not the one asked for.", name=name)
            hint = _("Use `torch.optim.{name}`.", name=names[recipe.optimiser])
            yield Slip(changes, what, hint=hint)
        else:
            found, right = f"{rate:g}", f"{recipe.rate:g}"
            what = _("The learning rate is {found}, not {right}.", found=found, right=right)
            yield Slip(changes, what, "wrong-learning-rate")


@dataclass(frozen=True)
class Fault:
    recipe: Recipe
    run: Run
    right: Run
    slip: Slip | None

    @property
    def is_in_the_records(self) -> bool:
        """Whether the training is right, and only what it returns is wrong."""
        return self.slip is LATE or (self.slip is RIGHT_UPDATES and self.run.steps <= CLOSE_STEPS)

    def fail(self, which: Text, at: Located) -> NoReturn:
        """`which` is a sentence on what was run. Right training with wrong records earns half."""
        if self.recipe.loss == "bce" and self.run.records:
            refuse_zero_loss(self.run.losses, at)
        slip = self.slip or RIGHT_UPDATES
        message, hint, example = self._symptom()
        if slip.what:
            message = _("{first} {second}", first=message, second=slip.what)
        fail(
            _("{first} {second}", first=which, second=message),
            at=at,
            mistake=slip.mistake,
            hint=slip.hint if slip.changes else hint,
            example=example,
            credit=0.5 if self.is_in_the_records and self.run.records else 0,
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
            is_learning = run.records and np.ptp(run.losses) > 0
            copied = _("The losses do change. Update the model that was passed in, not a copy.")
            message = _("`train` left every weight of the model as it was.")
            return message, copied if is_learning else None, None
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
            example = Example(found=found, expected=expected)
            return message, self._hint(left.name, left.step), example
        if run.records and run.steps > CLOSE_STEPS:
            message = _("The first steps are right, but the run does not end where it should.")
            return message, _("Make every one of the updates, in the same way to the end."), None
        found, expected = (show(r.end.flat.round(4)) for r in (run, right))
        message = _("The weights that `train` leaves in the model are not the right ones.")
        return message, None, Example(found=found, expected=expected)

    def _hint(self, name: str, step: int) -> Text:
        found, right = self.run.records[name][:5], self.right.records[name][:5]
        # A flat curve is near its own next step whatever is wrong, so the first must be exact.
        is_near = len(found) > 2 and np.allclose(found[:-1], right[1:], 1e-3, 1e-5)
        if is_near and np.isclose(found[0], right[1], 1e-5, 1e-4):
            return _("Your figures are one step ahead. Take them before the update, not after it.")
        if name != "loss":
            return _("The losses are right, so look again at how the handout defines this figure.")
        if same_update(self.run, self.right) and self.run.steps == self.right.steps:
            return _("The weights end where they should, so look at how the loss is recorded.")
        if step == 0:
            return _("No update has been made yet, so look at the data and at the loss function.")
        return WHERE_TO_LOOK
