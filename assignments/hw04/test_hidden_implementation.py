"""The student's buggy and fixed gradients, against central differences of their own loss."""

import numpy as np
from numpy.typing import NDArray

from common.own_example import refuse_example
from grader.checks import Array, Example, Handle, Report, Student, _, check, fail, matches, show
from grader.figures import Bar, Bars
from hw04.cases import gradient_at, loss_at, read_w0

RADIUS = 0.01
STEPS = (1e-3, 1e-5, 3e-2)  # a sharp loss needs a short step, and one in float32 a long step


@check("implementation-case")
def test_gradient_check(student: Student, report: Report) -> None:
    """Central differences agree with your fixed gradient near `W0`, and expose the bug at `W0`."""
    w0, loss, fixed_gradient = read_w0(student), student.loss, student.fixed_gradient
    buggy, fixed = gradient_at(student.buggy_gradient, w0), gradient_at(fixed_gradient, w0)
    slopes = central_differences(loss, w0, fixed)
    report.figure(drawing(slopes, fixed, buggy))
    if is_the_example(loss, w0, buggy):
        refuse_example(loss)
    expect_agreement(fixed_gradient, w0, fixed, slopes)
    for w in neighbours(w0):
        nearby = gradient_at(fixed_gradient, w)
        expect_agreement(fixed_gradient, w, nearby, central_differences(loss, w, nearby))
    if agrees(buggy, slopes).all():
        fail(
            _("At `W0`, `buggy_gradient` agrees with central differences in every entry."),
            at=student.buggy_gradient,
            mistake="bug-not-detectable",
            example=Example(f"buggy_gradient({show(w0)})", show(buggy)),
            credit=0.5,
        )


def expect_agreement(gradient: Handle, w: Array, found: Array, slopes: Array) -> None:
    if not (close := agrees(found, slopes)).all():
        fail(
            _(
                "Entry {index} of `fixed_gradient` disagrees with central differences of `loss`.",
                index=int(close.argmin()),
            ),
            at=gradient,
            mistake="fixed-gradient-wrong",
            example=Example(f"fixed_gradient({show(w)})", show(found), show(slopes)),
        )


def agrees(gradient: Array, slopes: Array) -> NDArray[np.bool]:
    return np.abs(gradient - slopes) <= 0.01 * np.maximum(1, np.abs(slopes))


def central_differences(loss: Handle, w: Array, claimed: Array) -> Array:
    """For each entry, the first estimate that agrees with `claimed`, or else their median."""

    def slope(axis: Array, claim: Array) -> float:
        estimates = []
        for step in STEPS:
            above, below = loss_at(loss, w + step * axis), loss_at(loss, w - step * axis)
            estimates.append((above - below) / (2 * step))
            # In float32, too short a step makes any loss look flat.
            may_be_lost = step < min(max(STEPS), 1e-5 * max(abs(above), abs(float(w @ axis))))
            if agrees(claim, np.array(estimates[-1])) and not (above == below and may_be_lost):
                return estimates[-1]
        return float(np.median(estimates))

    return np.array(list(map(slope, np.eye(len(w)), claimed)))


def neighbours(w0: Array) -> list[Array]:
    """Two points at the edge of the ball, in directions that no simple symmetry hides."""
    directions = [np.sqrt(np.arange(len(w0)) + 1), -((-0.8) ** (np.arange(len(w0)) % 5))]
    return [w0 + RADIUS * direction / np.linalg.norm(direction) for direction in directions]


def is_the_example(loss: Handle, w0: Array, buggy: Array) -> bool:
    if len(w0) != 2:
        return False
    errors = [(w[0] * w[1] - 7, loss_at(loss, w)) for w in (w0, *neighbours(w0))]
    is_same_loss = all(matches(found, error**2) for error, found in errors)
    return is_same_loss and matches(buggy, np.full(2, 2 * errors[0][0]))


def drawing(slopes: Array, fixed: Array, buggy: Array) -> Bars:
    """The entry that shows most: where the fixed gradient is wrong, or else the buggy one."""
    suspect = buggy if agrees(fixed, slopes).all() else fixed
    index = int((np.abs(suspect - slopes) / np.maximum(1, np.abs(slopes))).argmax())
    bars = [
        Bar(_("central differences"), float(slopes[index]), "expected"),
        Bar(_("your fixed gradient"), float(fixed[index])),
        Bar(_("your buggy gradient"), float(buggy[index]), "bad"),
    ]
    return Bars(_("Entry {index} of the gradient at `W0`", index=index), bars)
