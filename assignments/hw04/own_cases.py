"""Refuses a case that is the handout's in other numbers, or too plain to show its cause."""

import numpy as np

from common.own_example import Point, is_moved_copy, refuse_example
from grader.checks import Answer, Array, Student, SubmissionError, _, fail, matches
from grader.sandbox.faults import LimitError
from hw04.cases import CapacityCase, OptimisationCase, gradient_at, loss_at

EXAMPLE_POINTS = [(0, 0), (4, 0), (0, 4), (1, 1)]
EXAMPLE_SAMPLES: list[Point] = [(1, 0), (2, 2), (3, 4), (4, 6)]
FAILS = 0.01  # an MSE above this is no fit


def require_own_points(case: CapacityCase, typed: Answer) -> None:
    used = [point for point, weight in zip(case.points, case.mix, strict=True) if weight]
    if is_moved_copy(used, EXAMPLE_POINTS):
        refuse_example(typed["points"])


def require_own_samples(case: OptimisationCase, typed: Answer) -> None:
    if case.y.var() <= FAILS:
        message = _("A constant fits `y` to an MSE of 0.01, so these samples need no hidden unit.")
        hint = _("Give two or more samples, with values of `y` that are well apart.")
        fail(message, at=typed["y"], hint=hint)
    (w, b, _v), *others = case.start.units
    is_one_dead_unit = not others and all(w * x + b <= 0 for x, _y in case.samples)
    if set(case.samples) == set(EXAMPLE_SAMPLES) or (
        is_one_dead_unit and is_moved_copy(case.samples, EXAMPLE_SAMPLES)
    ):
        refuse_example(typed["x"])


def require_own_loss(student: Student, w0: Array) -> None:
    try:
        is_plain, is_copy = is_linear(student, w0), is_the_example(student, w0)
    except LimitError:
        raise
    except SubmissionError:  # both of those are defined everywhere, and this loss is not
        return
    if is_plain:
        message = _("`loss` is constant or linear, so its gradient is the same at every `w`.")
        hint = _("Choose a loss that curves, such as the squared error of a small model.")
        fail(message, at=student.loss, hint=hint)
    if is_copy:
        refuse_example(student.loss)


def long_steps(w0: Array) -> list[Array]:
    return [reach * np.sqrt(np.arange(len(w0)) + 2) for reach in (0.3, 4, 100)]


def has_constant_gradient(student: Student, w0: Array) -> bool:
    at_w0 = gradient_at(student.fixed_gradient, w0)
    elsewhere = (w0 + sign * step for step in long_steps(w0) for sign in (1, -1))
    try:
        return all(
            np.allclose(gradient_at(student.fixed_gradient, w), at_w0, 1e-6, 0) for w in elsewhere
        )
    except LimitError:
        raise
    except SubmissionError:  # a constant is defined everywhere
        return False


def is_linear(student: Student, w0: Array) -> bool:
    """Both must say so: rounding can hide a curve in the loss, and the gradient may be wrong."""
    if not has_constant_gradient(student, w0):
        return False
    middle = loss_at(student.loss, w0)
    for step in long_steps(w0):
        above, below = loss_at(student.loss, w0 + step), loss_at(student.loss, w0 - step)
        if abs(above + below - 2 * middle) > 1e-5 * max(abs(above), abs(below)):
            return False
    return True


def is_the_example(student: Student, w0: Array) -> bool:
    """Whether it is `a * (w[0] * w[1] - b)**2 + c`, with one number for both entries as its bug."""
    if len(w0) != 2:
        return False
    points = np.array([(1, 2), (3, 1), (2, 3), (0.5, 7), (-2, 1.5), (4, 2.5)])
    for w in points:
        if not matches(*gradient_at(student.buggy_gradient, w).tolist()):
            return False
    products, losses = points.prod(axis=1), [loss_at(student.loss, w) for w in points]
    misfit = np.polyval(np.polyfit(products, losses, 2), products) - losses
    return bool(np.abs(misfit).max() < 1e-4 * np.ptp(losses))
