"""The task as the handout sets it, and the readers that public and hidden checks share."""

from __future__ import annotations

import numpy as np

from common.line_network import LineNetwork, as_network
from common.words import SYNONYMS
from grader.checks import (
    Answer,
    Array,
    Model,
    NotStartedError,
    Numbers,
    Student,
    _,
    as_array,
    as_dict,
    as_number,
    depends_on,
    fail,
    inside,
)
from grader.checks.experiments import records_of
from grader.checks.networks import Network

STATES = ("active", "dead")
FIGURES = ("loss", "active_fraction", "grad_norm")


def read_data(student: Student, variant: Numbers) -> tuple[Array, Array]:
    """The inputs as a column, and the targets as a vector."""
    count = variant["samples"]
    return _samples(student.X, "X", count)[:, None], _samples(student.Y, "Y", count)


def data_to_use(student: Student, variant: Numbers) -> tuple[Array, Array]:
    """Data need not be right for the code around it to be judged."""
    with depends_on("data-and-witness"):
        return read_data(student, variant)


def expect_samples(x: Array, y: Array, variant: Numbers) -> None:
    if len(np.unique(x)) < len(x):
        fail(_("`X` has the same input more than once."))
    point = variant["point"]
    if point and not any(np.allclose(sample, point, atol=1e-4) for sample in np.c_[x, y]):
        message = _(
            "None of your samples is `{point}`, which your handout asks for.", point=(*point,)
        )
        hint = _("`X` does not have that input.")
        if np.isclose(x, point[0], atol=1e-4).any():
            hint = _("The input is there, with another target. `b2` moves all targets up or down.")
        fail(message, hint=hint)


def read_witness(student: Student, variant: Numbers) -> LineNetwork:
    witness = as_network(student.WITNESS, "WITNESS")
    if not witness.width:
        raise NotStartedError(_("`WITNESS` has no units yet."))
    if witness.width != variant["units"]:
        message = _(
            "`WITNESS` should have {units} units, but has {count}.",
            units=variant["units"],
            count=witness.width,
        )
        fail(message, hint=_("A unit that you do not need can have `w2` of 0."))
    return witness


def read_rate(student: Student) -> float:
    if not (rate := as_number(student.LR, "LR")) > 0:
        fail(_("`LR` should be above 0."))
    return rate


def read_cause(answer: Answer) -> str:
    return answer.word("capacity", "optimisation", "implementation", synonyms=SYNONYMS)


def build(student: Student, state: str) -> Network:
    return Network.of(student.build_model(state), 1, "relu")


def build_to_use(student: Student, state: str) -> Network:
    with depends_on("starts"):
        network = build(student, state)
        network.expect_trainable()
    return network


def train(student: Student, model: Model, steps: int) -> dict[str, Array]:
    """Each recorded figure, over the steps. A run may have diverged to NaN."""
    records = records_of(student, model, steps)
    for step, record in enumerate(records):
        as_dict(record, f"result[{step}]", keys=FIGURES)
    figures = {
        name: np.array(
            [
                as_number(record[name], f"result[{step}][{name!r}]", finite=False)
                for step, record in enumerate(records)
            ]
        )
        for name in FIGURES
    }
    if steps > 1 and len(set(figures["loss"])) == 1 and _appends_one_object() is True:
        message = _("Every record is the same object, so all of them show the last step's figures.")
        hint = _("Create a new dict inside the loop, or append a copy of it.")
        fail(message, at=student.train, hint=hint)
    return figures


@inside
def _appends_one_object() -> bool:
    """Records reach a check as copies, so this can only be seen beside the code."""
    import solution

    first, second = solution.train(solution.build_model("active"), 2)
    return first is second


def _samples(value: object, name: str, count: int) -> Array:
    array = as_array(value, name)
    if not array.size:
        message = _("`{name}` is still empty. It needs {count} numbers.", name=name, count=count)
        raise NotStartedError(message)
    if array.shape not in ((count,), (count, 1)):
        message = _(
            "`{name}` should have shape `[{count}]` or `[{count}, 1]`, but has shape `{found}`.",
            name=name,
            count=count,
            found=list(array.shape),
        )
        fail(message)
    return array.ravel()
