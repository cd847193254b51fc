"""Reads the student's three cases, in the form that the handout asks for."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from common.line_network import LineNetwork, read_network
from common.own_example import read_pair
from grader.checks import (
    Answer,
    Array,
    Handle,
    NotStartedError,
    Numbers,
    Student,
    _,
    as_array,
    as_number,
    fail,
)

Point = tuple[Fraction, Fraction]

MAX_POINTS = 32
MAX_SAMPLES = 200
MAX_WEIGHTS = 100
LARGEST_WEIGHT = 1000  # far past this, a small step is lost in rounding


@dataclass(frozen=True)
class CapacityCase:
    points: list[Point]
    labels: list[bool]
    mix: list[Fraction]

    def of_class(self, label: bool) -> list[tuple[Point, Fraction]]:
        rows = zip(self.points, self.mix, self.labels, strict=True)
        return [(point, weight) for point, weight, own in rows if own == label]


@dataclass(frozen=True)
class OptimisationCase:
    samples: list[Point]
    witness: LineNetwork
    start: LineNetwork

    @property
    def x(self) -> Array:
        return np.array([x for x, _y in self.samples], dtype=float)

    @property
    def y(self) -> Array:
        return np.array([y for _x, y in self.samples], dtype=float)


def read_capacity(case: Answer) -> CapacityCase:
    points = [read_pair(point) for point in entries(case["points"], MAX_POINTS)]
    if len(set(points)) < len(points):
        fail(_("A point is listed twice. The points must be distinct."), at=case["points"])
    labels = [label.boolean() for label in one_for_each(case["labels"], case["points"])]
    if set(labels) != {False, True}:
        fail(_("Each label should be 0 or 1, and both should occur."), at=case["labels"])
    mix = [weight.number() for weight in one_for_each(case["mix"], case["points"])]
    return CapacityCase(points, labels, mix)


def read_optimisation(case: Answer, variant: Numbers) -> OptimisationCase:
    x = [entry.number() for entry in entries(case["x"], MAX_SAMPLES)]
    y = [entry.number() for entry in one_for_each(case["y"], case["x"])]
    for sample in map(tuple, variant["samples"] or []):
        if sample not in zip(x, y, strict=True):
            fail(_("Your handout asks for the sample {sample}.", sample=str(sample)), at=case["x"])
    witness, start = read_network(case["witness"]), read_network(case["start"])
    if not witness.width == start.width > 0:
        message = _("`witness` and `start` should have the same number of units, at least one.")
        fail(message, at=case["start"])
    return OptimisationCase(list(zip(x, y, strict=True)), witness, start)


def read_w0(student: Student) -> Array:
    w0 = as_array(student.W0, "W0").ravel()
    message = _("`W0` should be a list of 1 to 100 numbers, each between -1000 and 1000.")
    if not len(w0):
        raise NotStartedError(message)
    if len(w0) > MAX_WEIGHTS or np.abs(w0).max() > LARGEST_WEIGHT:
        fail(message)
    return w0


def loss_at(loss: Handle, w: Array) -> float:
    return as_number(loss(w.tolist()))


def gradient_at(gradient: Handle, w: Array) -> Array:
    found = as_array(gradient(w.tolist()))
    return as_array(found.ravel(), shape=w.shape)


def entries(answer: Answer, limit: int) -> list[Answer]:
    found = answer.entries()
    if not 1 <= len(found) <= limit:
        fail(
            _("`{key}` should have 1 to {limit} entries.", key=answer.path, limit=limit), at=answer
        )
    return found


def one_for_each(answer: Answer, other: Answer) -> list[Answer]:
    if len(answer.entries()) != len(other.entries()):
        message = _("`{key}` should be as long as `{other}`.", key=answer.path, other=other.path)
        fail(message, at=answer)
    return answer.entries()
