"""Reads a student's seeds, and what `train(model, steps)` returns: an entry for each step."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import (
    Array,
    Located,
    Model,
    NotStartedError,
    Student,
    _,
    as_array,
    as_integer,
    as_list,
    fail,
    show,
)


def as_seeds(value: object, name: str, count: int, given: list[int] | None = None) -> list[int]:
    """`count` different integers, which are those `given` by the student's handout, if any."""
    if not (entries := as_list(value, name)):
        message = _("`{name}` is still empty. Choose {n} different integers.", name=name, n=count)
        raise NotStartedError(message)
    seeds = [as_integer(seed, f"{name}[{i}]") for i, seed in enumerate(entries[: count + 1])]
    if not len(seeds) == len(set(seeds)) == count:
        message = _(
            "`{name}` should be {n} different integers, but is `{found}`.",
            name=name,
            n=count,
            found=show(entries),
        )
        fail(message)
    if given and sorted(seeds) != sorted(given):
        hint = _("Use the seeds in your handout, `{seeds}`.", seeds=given)
        fail(_("`{name}` is `{found}`, which are not yours.", name=name, found=seeds), hint=hint)
    return seeds


def records_of(student: Student, model: Model, steps: int) -> list[Any]:
    records = as_list(student.train(model, steps))
    if len(records) != steps:
        _refuse_count(student, model, len(records), steps)
    return records


def _refuse_count(student: Student, model: Model, count: int, steps: int) -> NoReturn:
    """A call for one step shows where too many entries come from."""
    message = _("`train` returned {count} entries for {steps} steps.", count=count, steps=steps)
    hint = _("Print what it returns. That must be just a list, with one entry for each step.")
    for_one = len(as_list(student.train(model, 1))) if count > steps else None
    if for_one and for_one > count:
        message = _(
            "`train` returned {count} entries for {steps} steps, and returns more on every call.",
            count=count,
            steps=steps,
        )
        hint = _("The list outlives the call. Create a new, empty one inside `train`.")
    elif for_one and count == for_one * steps and steps > 1:
        hint = _(
            "That is {count} for each step, where there should be one. A step is one update on all "
            "of the samples together.",
            count=for_one,
        )
    elif count == 1:
        hint = _("The list must be made before the loop, grow inside it, and be returned after it.")
    elif for_one == count and steps > 1:
        hint = _("It returns as many for 1 step. The argument `steps` must decide how many.")
    elif 2 < count < steps - 1:  # two may be a pair of results, and one too few a slip in `range`
        hint = _(
            "Every step must be made and recorded, however low the loss gets. Find what ends the "
            "loop, and what decides whether a step adds its entry."
        )
    fail(message, at=student.train, hint=hint)


def losses_of(student: Student, model: Model, steps: int) -> dict[str, Array]:
    """For a `train` whose entries are losses."""
    losses = records_of(student, model, steps)
    curve = as_array(losses)
    return {"loss": curve.ravel() if curve.size == steps else as_array(losses, shape=(steps,))}


def refuse_zero_loss(losses: ArrayLike, at: Located) -> None:
    """For binary cross-entropies that have been found wrong."""
    if not np.any(losses):
        message = _(
            "The loss is exactly 0. `CrossEntropyLoss` is always 0 on one logit, since a softmax "
            "over one class gives it probability 1."
        )
        fail(message, at=at, mistake="wrong-loss")
