"""Reads an example that a student chose, and judges the values worked out from it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import permutations, product
from typing import NoReturn

from common.line_network import LineNetwork, read_network
from grader.checks import Answer, Handle, Numbers, _, fail, is_close

Point = tuple[Fraction | int, Fraction | int]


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
    if 0 in network.w2:
        message = _("A unit whose `w2` is 0 has no effect, so the graph has no kink there.")
        fail(message, at=answer["w2"], hint=_("Give both units an output weight other than 0."))
    if variant["w1"] is None and is_rescaled(network, example):
        refuse_example(answer)
    return network


def is_rescaled(network: LineNetwork, example: LineNetwork) -> bool:
    """Whether it is the two-unit example, with its input, a layer or its output moved or scaled."""

    def in_ratio(pair: Sequence[Fraction], other: Sequence[Fraction]) -> bool:
        return pair[0] * other[1] == pair[1] * other[0]

    def gap(two: LineNetwork) -> Fraction:
        return two.b1[0] / two.w1[0] - two.b1[1] / two.w1[1]

    for units in permutations(network.units):
        own = LineNetwork.of_units(units, network.b2)
        keeps_gap = gap(own) / gap(example) in (1, example.w1[0] / own.w1[0])
        keeps_weights = in_ratio(own.w1, example.w1) and in_ratio(own.w2, example.w2)
        if keeps_weights and (keeps_gap or in_ratio(own.b1, example.b1)):
            return True
    return False


def is_moved_copy(points: Collection[Point], example: Collection[Point]) -> bool:
    """Whether shifting, scaling or mirroring each axis turns one set of points into the other."""

    def in_unit_square(points: Collection[Point]) -> set[Point]:
        xs, ys = zip(*points, strict=True)
        width, height = max(xs) - min(xs) or 1, max(ys) - min(ys) or 1
        return {(Fraction(x - min(xs), width), Fraction(y - min(ys), height)) for x, y in points}

    return len(set(points)) == len(example) and any(
        in_unit_square([(across * x, up * y) for x, y in points]) == in_unit_square(example)
        for across, up in product((1, -1), repeat=2)
    )


def refuse_example(at: Answer | Handle) -> NoReturn:
    message = _("This is the handout's example, which does not count even if shifted or scaled.")
    hint = _("Make up your own, with a different shape and not only different numbers.")
    fail(message, at=at, hint=hint)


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


def points_to(typed: Fraction, slip: Fraction, rivals: Iterable[Fraction]) -> bool:
    """Whether `typed` is what one slip gives, and no rival slip does. Anything can give 0 or 1."""
    others = [Fraction(0), Fraction(1), *rivals]
    return is_close(typed, slip) and not any(is_close(typed, other) for other in others)


def require_given(answer: Answer, given: Sequence[float] | None) -> None:
    """A list that the student's handout prescribes. With `None`, it leaves the choice to them."""
    if given is not None and answer.numbers() != list(given):
        message = _(
            "Your handout asks for `{key}` to be {given}.", key=answer.path, given=str(given)
        )
        fail(message, at=answer)
