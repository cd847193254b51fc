"""The student's buggy and fixed gradients, against central differences of their own loss."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np

from grader.checks import (
    Array,
    CheckFailure,
    Example,
    Handle,
    Numbers,
    Report,
    Student,
    SubmissionError,
    Text,
    _,
    check,
    fail,
    matches,
    show,
)
from grader.figures import Bar, Bars
from grader.sandbox.faults import LimitError
from hw04.cases import gradient_at, loss_at, read_w0
from hw04.hidden_slopes import RADIUS, Section, Slope, agrees, is_confirmed, measure, tolerance
from hw04.own_cases import has_constant_gradient, require_own_loss


@dataclass(frozen=True)
class GradientEntry:
    """One entry of the fixed gradient at `w`."""

    loss: Handle
    gradient: Handle
    w: Array
    index: int
    claim: float

    def is_confirmed(self) -> bool:
        return is_confirmed(self.along(lambda w: loss_at(self.loss, w)), self.claim)

    @cached_property
    def slope(self) -> Slope:
        loss = self.along(lambda w: loss_at(self.loss, w))
        gradient = self.along(lambda w: float(gradient_at(self.gradient, w)[self.index]))
        return measure(loss, gradient, self.claim)

    def along(self, function: Callable[[Array], float]) -> Section:
        def moved(step: float) -> float:
            try:
                return function(self.w + step * (np.arange(len(self.w)) == self.index))
            except LimitError:
                raise
            except SubmissionError:  # the step has left the function's domain
                return math.nan

        return moved


@check("implementation-case")
def test_gradient_check(student: Student, variant: Numbers, report: Report) -> None:
    """Whether central differences confirm your fixed gradient near `W0`, and expose the bug."""
    w0, loss = read_w0(student), student.loss
    buggy = gradient_at(student.buggy_gradient, w0)
    at_w0 = entries_at(loss, student.fixed_gradient, w0)
    require_own_loss(student, w0)
    nearby = [entry for w in neighbours(w0) for entry in entries_at(loss, at_w0[0].gradient, w)]
    in_doubt = []
    swamped = set()  # measuring is slow, and a move of 0.01 will not make these any clearer
    for entry in (*at_w0, *nearby):
        if entry.index in swamped or entry.is_confirmed():
            continue
        if not entry.slope.allows(entry.claim):
            report.figure(drawing(at_w0[entry.index], buggy))
            refuse_entry(entry, w0, buggy, variant["slope"])
        if not entry.slope.is_precise:
            in_doubt.append(entry)
        if entry.slope.error > tolerance(entry.claim) and not agrees(entry.claim, 0):
            swamped.add(entry.index)
    suspects = sorted(at_w0, key=lambda e: -abs(buggy[e.index] - e.claim) / max(1, abs(e.claim)))
    exposed = next((entry for entry in suspects if exposes(entry, buggy[entry.index])), None)
    report.figure(drawing(exposed or suspects[0], buggy))
    if in_doubt and all(entry.slope.is_flat for entry in at_w0):
        message = _(
            "`loss` gives the same number all around `W0`, though `fixed_gradient` is not 0. "
            "If rounding hides the change, make the loss smaller or use float64."
        )
        if not all(agrees(entry.claim, 0) for entry in in_doubt):
            fail(message, at=loss)
    if has_constant_gradient(student, w0):
        message = _(
            "`fixed_gradient` returns the same numbers at every `w`, though `loss` curves. "
            "Compute them from `w`."
        )
        fail(message, at=student.fixed_gradient, mistake="fixed-gradient-wrong")
    if in_doubt:
        message = _(
            "Rounding in `loss` blurs the central difference for entry {index}, so your gradient "
            "was given more room there. A smaller loss or float64 makes the check sharper.",
            index=in_doubt[0].index,
        )
        report.note(message)
    given, found = variant["slope"], at_w0[0].claim
    is_as_given = given is None or agrees(found, given)
    if exposed is None:
        fail(
            _("At `W0`, `buggy_gradient` agrees with central differences in every entry."),
            at=student.buggy_gradient,
            mistake="bug-not-detectable",
            example=Example(f"buggy_gradient({show(w0)})", show(buggy)),
            credit=0.5 * is_as_given,
        )
    if not is_as_given:
        message = _(
            "At `W0`, entry 0 of the true gradient is {found}, and your handout asks for {given}.",
            found=f"{found:.6g}",
            given=given,
        )
        hint = _("Set the formula for that entry equal to the given number, and solve for `W0`.")
        read_w0(student)  # again, so that the report points at `W0` and not at a right gradient
        raise CheckFailure(message, hint=hint, about_last_call=True)
    if stray := stray_entry(loss, student.fixed_gradient, w0):
        message = _(
            "At `w = {w}`, entry {index} of `fixed_gradient` is {claim}, but central differences "
            "give {slope}. That far from `W0` it costs no points, but check your formula.",
            w=show(stray.w),
            index=stray.index,
            claim=show(stray.claim),
            slope=show(rounded(stray.slope)),
        )
        report.note(message)


def stray_entry(loss: Handle, gradient: Handle, w0: Array) -> GradientEntry | None:
    """A wrong formula can cross the right one at `W0`, as `6 * w` does `3 * w**2` at 2."""
    with suppress(SubmissionError):  # the handout asks nothing of the functions out here
        for entry in entries_at(loss, gradient, neighbours(w0, 0.5)[0])[:8]:  # calls take time
            if not entry.is_confirmed():
                is_wrong = entry.slope.is_precise and not entry.slope.allows(entry.claim)
                return entry if is_wrong else None
    return None


def entries_at(loss: Handle, gradient: Handle, w: Array) -> list[GradientEntry]:
    loss_at(loss, w)  # here, unlike further out, it has to be defined
    claims = gradient_at(gradient, w).tolist()
    return [GradientEntry(loss, gradient, w, index, claim) for index, claim in enumerate(claims)]


def exposes(entry: GradientEntry, buggy: float) -> bool:
    """As far as rounding leaves the slope open, the fixed gradient stands in for it."""
    return buggy != entry.claim and not agrees(buggy, entry.slope.nearest(entry.claim))


def refuse_entry(entry: GradientEntry, w0: Array, buggy: Array, given: float | None) -> NoReturn:
    message = _(
        "Entry {index} of `fixed_gradient` disagrees with central differences of `loss`.",
        index=entry.index,
    )
    expected = show(rounded(entry.slope)) if entry.slope.is_precise else ""
    call = f"fixed_gradient({show(entry.w)})[{entry.index}]"
    example = Example(call, show(entry.claim), expected)
    hint = circumstance(entry, w0, buggy, given)
    fail(message, at=entry.gradient, hint=hint, mistake="fixed-gradient-wrong", example=example)


def circumstance(entry: GradientEntry, w0: Array, buggy: Array, given: float | None) -> Text | None:
    """What a look at the formula, or one call at `W0`, would not show."""
    first, second = (loss_at(entry.loss, entry.w) for _call in range(2))
    again = gradient_at(entry.gradient, entry.w)[entry.index]
    if not (matches(first, second) and matches(again, entry.claim)):
        return _(
            "`{name}` gives different results for the same `w`. Look for what is random in it, or "
            "is kept from one call to the next.",
            name="fixed_gradient" if matches(first, second) else "loss",
        )
    if entry.slope.is_flat:
        return _("`loss` does not change at all when `w[{index}]` does.", index=entry.index)
    if not np.array_equal(entry.w, w0):
        return _("It passes at `W0` itself. This `w` is 0.01 away, and it must agree there too.")
    if entry.index == 0 and given is not None and agrees(entry.claim, given):
        return _(
            "`fixed_gradient` gives the number that your handout asks for, but `loss` has another "
            "slope. Either `loss` is not the function that you meant, or your derivative has a "
            "slip, and `W0` must be found again."
        )
    if entry.slope.is_precise and agrees(buggy[entry.index], entry.slope.value):
        return _("In this entry it is `buggy_gradient` that agrees. Compare the two functions.")
    return None


def rounded(slope: Slope) -> float:
    """Without the digits that are noise."""
    doubt = max(slope.error, 1e-6 * max(1, abs(slope.value)))
    return round(slope.value, -math.ceil(math.log10(doubt))) + 0.0


def neighbours(w0: Array, radius: float = RADIUS) -> list[Array]:
    """Two points at the edge of the ball, in directions that no simple symmetry hides."""
    directions = [np.sqrt(np.arange(len(w0)) + 1), -((-0.8) ** (np.arange(len(w0)) % 5))]
    return [w0 + radius * direction / np.linalg.norm(direction) for direction in directions]


def drawing(entry: GradientEntry, buggy: Array) -> Bars:
    bars = [
        Bar(_("your fixed gradient"), entry.claim),
        Bar(_("your buggy gradient"), float(buggy[entry.index]), "bad"),
    ]
    if entry.slope.is_precise:
        bars.insert(0, Bar(_("central differences"), rounded(entry.slope), "expected"))
    return Bars(_("Entry {index} of the gradient at `W0`", index=entry.index), bars)
