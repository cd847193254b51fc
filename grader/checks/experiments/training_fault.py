"""Says how a run left its recipe.

A slip in the loop itself, such as a missing `zero_grad()`, is named by the engine, which watches
torch. It cannot know the recipe, so a wrong loss or rate is found here, by replaying it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NoReturn

import numpy as np

from grader.checks import Array, Example, Located, SubmissionError, Text, _, fail, listed, show
from grader.checks.experiments.agreement import (
    CLOSE_STEPS,
    RECORD,
    departure,
    is_sound,
    same_update,
)
from grader.checks.experiments.records import refuse_zero_loss
from grader.checks.experiments.replay import Recipe, Run, loss_of, replay
from grader.checks.experiments.run_tables import Margin
from grader.checks.networks.mlp import Mlp
from grader.checks.networks.shallow import same_weights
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
RIGHT_WEIGHTS = _(
    "The weights end where they should. Follow the loss from its formula to the number that you "
    "return."
)
PARTS = (
    _("the hidden weights"),
    _("the hidden biases"),
    _("the output weights"),
    _("the output bias"),
)
# The engine names these. Replaying them saves rerunning a whole experiment in torch.
COMMON = [Slip({"accumulates": True}), Slip({"squashed": True}), Slip({"rate": 0})]


def wrong_labels(recipe: Recipe) -> list[Slip]:
    """The slips called `wrong-labels`: flipped, ±1, and for a few samples, any others."""
    labels = [int(y) for y in recipe.y]
    others = product((0, 1), repeat=len(labels)) if len(labels) <= 4 else [[1 - y for y in labels]]
    # The labels themselves may be right: a sign in the loss has the same effect as flipping them.
    slips, x = [], show(recipe.x.tolist())
    for y in [*others, [2 * y - 1 for y in labels]]:
        what = _("It trains as if the inputs `{x}` had the labels `{y}`.", x=x, y=show([*y]))
        slips.append(Slip({"y": np.array(y)}, what, "wrong-labels"))
    return slips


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
            what = _(  # to SGD, a factor on the loss is the same as one on the rate
                "The updates are those of a learning rate of {found}, not {right}.",
                found=found,
                right=right,
            )
            yield Slip(changes, what, "wrong-learning-rate")


@dataclass(frozen=True)
class Fault:
    recipe: Recipe
    run: Run
    right: Run
    slip: Slip | None
    train: Callable[[Mlp, int], Run]  # the student's, from these weights, for so long

    @property
    def is_in_the_records(self) -> bool:
        """Whether the training is right, and only what it returns is wrong."""
        return self.slip is LATE or (self.slip is RIGHT_UPDATES and self.run.steps <= CLOSE_STEPS)

    def fail(self, which: Text, at: Located) -> NoReturn:
        """`which` is a sentence on what was run. Right training with wrong records earns half."""
        if self.recipe.loss == "bce" and self.run.records and self._has_not_moved:
            refuse_zero_loss(self.run.losses, at)
        slip = self.slip or RIGHT_UPDATES
        message, hint, example = self._symptom()
        if what := slip.what or left_unchanged(self.run.start, self.run.end, self.right.end):
            message = _("{first} {second}", first=message, second=what)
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

    @property
    def _has_not_moved(self) -> bool:
        return same_weights(self.run.start, self.run.end)

    @property
    def _ends_right(self) -> bool:
        """Where the right run blows up, its last weights vouch for nothing."""
        return bool(is_sound(self.right).all()) and same_update(self.run, self.right)

    def _symptom(self) -> tuple[Text, Text | None, Example | None]:
        """A hint says what was seen to be right, and how to look. Only a slip names a cause."""
        run, right = self.run, self.right
        if self._has_not_moved:
            is_changing = run.records and np.ptp(run.losses) > 0
            hint = _(
                "The losses do change, but it is the model that was passed in that must learn. "
                "Print its weights before and after a step."
            )
            message = _("`train` left every weight of the model as it was.")
            return message, hint if is_changing else None, None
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
            hint = _(
                "Print the losses of a whole run, and look for what changes in `train` once the "
                "steps are many or the loss is small."
            )
            return message, RIGHT_WEIGHTS if self._ends_right else hint, None
        found, expected = (show(r.end.flat.round(4)) for r in (run, right))
        message = _("The weights that `train` leaves in the model are not the right ones.")
        return message, None, Example(found=found, expected=expected)

    def _hint(self, name: str, step: int) -> Text | None:
        found, right = (run.records[name][:CLOSE_STEPS] for run in (self.run, self.right))
        # A flat curve is near its own next step whatever is wrong, so the wrong one must be exact.
        is_near = len(found) > max(2, step + 1) and np.allclose(found[:-1], right[1:], 1e-3, 1e-5)
        if is_near and np.isclose(found[step], right[step + 1], 1e-5, 1e-4):
            return _("`{name}` is one step ahead. Take it before the update.", name=name)
        if name != "loss" and step > 0 and not np.ptp(found):
            return _(
                "The losses are right, but `{name}` keeps its first value. Print what goes into "
                "it at each step: that must come from the weights as they are then.",
                name=name,
            )
        if name != "loss":
            return _(
                "The losses are right. Print what goes into this figure in that step, and compare "
                "it with how the handout defines it."
            )
        if self._ends_right:
            return RIGHT_WEIGHTS
        with suppress(SubmissionError):
            if step == 1 and (hint := self._hint_on_first_update()):
                return hint
        if step == 1 and len(found) > 2 and not np.ptp(found):
            return _(
                "The first loss is right, and the next ones only repeat it. Check that the "
                "forward pass and the update are both inside the loop."
            )
        if step > 0:
            return _(
                "The first loss is right, but a later one is not. Print what a step works "
                "with: the gradients, the optimiser's settings, and the change in each weight."
            )
        with suppress(SubmissionError):
            return self._hint_on_first_loss()
        return None

    def _hint_on_first_update(self) -> Text | None:
        """One update can be done by hand, and nothing has been carried over into it."""
        start = self.run.start
        first, right = self.train(start, 1), replay(start, self.recipe, 1)
        if same_update(first, right):
            return None
        worst = abs(first.end.flat - right.end.flat).argmax()
        found, expected = (f"{(run.end.flat - start.flat)[worst]:.4g}" for run in (first, right))
        ends = np.cumsum([part.size for part in _parts(start)])
        return _(
            "The first loss is right, but the first update is not: `train(model, 1)` changes an "
            "entry of {part} by {found}, where it should by {right}. Print the gradients, and "
            "follow them to the change in each weight.",
            part=PARTS[int((ends <= worst).sum())],
            found=found,
            right=expected,
        )

    def _hint_on_first_loss(self) -> Text:
        """With one output for all samples, the inputs drop out and the loss can be done by hand."""
        recipe, start = self.recipe, self.run.start
        level = start.with_flat(np.append(np.zeros(start.flat.size - 1), 2))
        found, right = self.train(level, 1).losses[0], loss_of(level, recipe)
        if RECORD.allows(found, right):
            return _(
                "With weights that give every sample the same output, the first loss is right. "
                "Print the inputs, and the outputs and targets that reach your loss, with their "
                "shapes."
            )
        each = [loss_of(level, replace(recipe, x=recipe.x[:1], y=y)) for y in recipe.y[:, None]]
        return _(
            "With weights that make every output {output}, your first loss is {found}. It should "
            "be {right}, the mean of `{each}` for the targets `{targets}`. Print the outputs and "
            "targets that reach your loss, and what it makes of each pair.",
            output=f"{level(recipe.x).flat[0]:.4g}",
            found=f"{found:.5g}",
            right=f"{right:.5g}",
            each=show(np.round(each, 4)),
            targets=show(recipe.y.round(4)),
        )


def left_unchanged(start: Mlp, end: Mlp, right: Mlp) -> Text | None:
    """The parts of the model that should learn and do not, while others do."""
    still = [
        name
        for name, before, after, goal in zip(PARTS, *map(_parts, (start, end, right)), strict=True)
        if np.array_equal(before, after) and not np.allclose(before, goal, 1e-3, 1e-3)
    ]
    if still and not same_weights(start, end):
        return _("`train` left {parts} unchanged.", parts=listed(still))
    return None


def _parts(mlp: Mlp) -> list[Array]:
    """In the order of `PARTS`. A bias that the model lacks is empty."""
    parts = (part for layer in mlp.layers for part in (layer.weight, layer.bias))
    return [np.empty(0) if part is None else part for part in parts]
