"""The task as the handout sets it, and the readers that public and hidden checks share."""

from __future__ import annotations

import numpy as np

from common.by_hand import read_word
from common.line_network import LineNetwork, as_network
from common.shallow import Network
from grader.checks import (
    Answer,
    Array,
    NotStartedError,
    Student,
    _,
    as_array,
    as_dict,
    as_list,
    as_number,
    depends_on,
    fail,
)

SAMPLES = 8
UNITS = 4
STEPS = 500
STATES = ("active", "dead")
FIGURES = ("loss", "active_fraction", "grad_norm")
CAUSES = {  # by their glosses in the Chinese handouts
    "容量": "capacity",
    "表达能力": "capacity",
    "优化": "optimisation",
    "实现": "implementation",
}


def read_data(student: Student) -> tuple[Array, Array]:
    """The inputs as `[8, 1]`, and the targets as `[8]`."""
    return _samples(student.X, "X")[:, None], _samples(student.Y, "Y")


def data_to_use(student: Student) -> tuple[Array, Array]:
    """Data need not be right for the code around it to be judged."""
    with depends_on("data-and-witness"):
        return read_data(student)


def expect_distinct(x: Array) -> None:
    if len(np.unique(x)) < SAMPLES:
        fail(_("`X` has the same input more than once."))


def read_witness(student: Student) -> LineNetwork:
    witness = as_network(student.WITNESS, "WITNESS")
    if not witness.width:
        raise NotStartedError(_("`WITNESS` has no units yet."))
    if witness.width != UNITS:
        message = _("`WITNESS` should have 4 units, but has {count}.", count=witness.width)
        fail(message, hint=_("A unit that you do not need can have `w2` of 0."))
    return witness


def read_rate(student: Student) -> float:
    if not (rate := as_number(student.LR, "LR")) > 0:
        fail(_("`LR` should be above 0."))
    return rate


def read_cause(answer: Answer) -> str:
    return read_word(answer, CAUSES)


def build(student: Student, state: str) -> Network:
    return Network.of(student.build_model(state), 1, "relu")


def build_to_use(student: Student, state: str) -> Network:
    with depends_on("starts"):
        network = build(student, state)
        network.expect_trainable()
    return network


def train(student: Student, network: Network, steps: int) -> dict[str, Array]:
    """Each recorded figure, over the steps. A run may have diverged to NaN."""
    records = as_list(student.train(network.model, steps), length=steps)
    for step, record in enumerate(records):
        as_dict(record, f"result[{step}]", keys=FIGURES)
    return {
        name: np.array(
            [
                as_number(record[name], f"result[{step}][{name!r}]", finite=False)
                for step, record in enumerate(records)
            ]
        )
        for name in FIGURES
    }


def _samples(value: object, name: str) -> Array:
    array = as_array(value, name)
    if not array.size:
        raise NotStartedError(_("`{name}` is still empty. It needs eight numbers.", name=name))
    if array.shape not in ((SAMPLES,), (SAMPLES, 1)):
        message = _(
            "`{name}` should hold eight numbers, with shape `[8]` or `[8, 1]`, but has shape "
            "`{found}`.",
            name=name,
            found=list(array.shape),
        )
        fail(message)
    return array.ravel()
