"""Reads what `train(model, steps)` returns: a list with an entry for each step."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import Array, Located, Model, Student, _, as_array, as_list, fail


def records_of(student: Student, model: Model, steps: int) -> list[Any]:
    records = as_list(student.train(model, steps))
    if len(records) > steps and len(as_list(student.train(model, 1))) > len(records):
        message = _(
            "`train` returned {count} entries for {steps} steps, and returns more on every call.",
            count=len(records),
            steps=steps,
        )
        hint = _("The list outlives the call. Create a new, empty one inside `train`.")
        fail(message, at=student.train, hint=hint)
    return as_list(records, length=steps)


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
