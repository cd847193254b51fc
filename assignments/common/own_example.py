"""Reads an example that a student chose, and judges the values worked out from it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NoReturn

from common.line_network import LineNetwork, read_network
from grader.checks import Answer, Handle, Numbers, _, fail


def read_two_units(answer: Answer, example: LineNetwork, variant: Numbers) -> LineNetwork:
    """A network of two units with different breakpoints, other than the handout's `example`."""
    network = read_network(answer)
    if network.width != 2:
        fail(_("`{key}` should have exactly two units.", key=answer.path), at=answer)
    for name in ("w1", "b1"):
        require_given(answer[name], variant[name])
    if 0 in network.w1:
        message = _("A unit whose `w1` is 0 has no breakpoint. Choose another weight.")
        fail(message, at=answer["w1"])
    if any(abs(b) > 10**50 * abs(w) for w, b, _v in network.units):
        fail(_("A breakpoint is too far from 0 to work with."), at=answer["w1"])
    if network.b1[0] * network.w1[1] == network.b1[1] * network.w1[0]:
        message = _("Both units have the same breakpoint. Change a weight or a bias.")
        fail(message, at=answer["b1"])
    if network.is_copy_of(example):
        refuse_example(answer)
    return network


def refuse_example(at: Answer | Handle) -> NoReturn:
    fail(_("This is the handout's example, which does not count. Make up your own."), at=at)


def read_pair(answer: Answer) -> tuple[Fraction, Fraction]:
    """Two finite numbers, such as a point or the ends of an interval."""
    numbers = answer.numbers()
    if len(numbers) != 2:
        fail(_("`{key}` should be a list of exactly two numbers.", key=answer.path), at=answer)
    return numbers[0], numbers[1]


def read_interval(answer: Answer, if_reversed: str | None = None) -> tuple[Fraction, Fraction]:
    """`[lo, hi]` with `lo < hi`. `if_reversed` is the mistake that `lo > hi` shows."""
    lo, hi = read_pair(answer)
    if lo >= hi:
        message = _("`{key}` should be `[lo, hi]`, with `lo` less than `hi`.", key=answer.path)
        fail(message, at=answer, mistake=if_reversed if lo > hi else None)
    return lo, hi


def require_given(answer: Answer, given: Sequence[float] | None) -> None:
    """A list that the student's handout prescribes. With `None`, it leaves the choice to them."""
    if given is not None and answer.numbers() != list(given):
        message = _(
            "Your handout asks for `{key}` to be {given}.", key=answer.path, given=str(given)
        )
        fail(message, at=answer)
