"""`answers.yaml`: the student's own network under three activations."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest

from common.line_network import LineNetwork
from common.own_example import read_interval, read_pair, require_given
from common.working import unless_arithmetic
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Report,
    SubmissionError,
    _,
    check,
    depends_on,
    expect_close,
    expect_typed,
    fail,
    hinting,
    is_close,
)
from hw02.hidden_drawing import three_functions
from hw02.network import ACTIVATIONS, KINDS, own_network, read_kind
from oracles.pieces import Affine, Pattern, breakpoints, line_of, pattern_at

SATURATED = 3
ALL_UNITS = (True, True)
CHECK_THE_LINE = _("Put one input from the interval into the network and into your line. Compare.")
LACKS_B2 = _("It lacks `b2`, which is added once, whichever units pass their input on.")
OTHER_UNITS = _("Your line counts the wrong units. Which pass their input on in this interval?")


@check("kinds")
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_kind(answers: Answer, variant: Numbers, activation: str) -> None:
    """The kind of function that `{activation}` gives."""
    require_given_network(answers, variant)
    answer = answers[activation]["kind"]
    why = _(
        "`kind` is about the whole line, not your interval. Does it have corners, or level off?"
    )
    expect_typed(answer, read_kind(answer), [KINDS[ACTIVATIONS.index(activation)]], why)


@check("kinds", guessable=True)
def test_saturated_everywhere(answers: Answer, variant: Numbers) -> None:
    """Your answer on whether the Tanh units are saturated at every input."""
    require_given_network(answers, variant)
    answer = answers["saturated_everywhere"]
    why = _("Which values does `w1[j] * x + b1[j]` take as `x` runs along the whole line?")
    with hinting(_("Sketch one Tanh unit, and mark the inputs at which it is saturated.")):
        expect_typed(answer, answer.boolean(), [False], why)


@check("intervals")
def test_no_activation(answers: Answer, variant: Numbers, part: Part, report: Report) -> None:
    """Your interval, slope and intercept with no activation."""
    network, claim = own_network(answers, variant), answers["none"]
    report.figure(three_functions(network, answers))
    with part():
        read_interval(claim["interval"], "interval-reversed")
    expect_line(claim, network, ALL_UNITS, part)


@check("intervals")
def test_relu(answers: Answer, variant: Numbers, part: Part) -> None:
    """With ReLU: an interval with no kink inside it, and the network's line there."""
    network, claim = own_network(answers, variant), answers["relu"]
    lo, hi = meant_ends(claim["interval"], breakpoints(network))
    if any(lo < x < hi for x in breakpoints(network)):
        message = _("A unit switches on or off inside `relu.interval`, so no one line fits there.")
        fail(message, at=claim["interval"], mistake="interval-crosses-kink")
    with part():
        read_interval(claim["interval"], "interval-reversed")
    expect_line(claim, network, pattern_at(network, (lo + hi) / 2), part)


@check("intervals")
def test_tanh(answers: Answer, variant: Numbers, part: Part) -> None:
    """With Tanh: an interval on which both units are saturated, and the level there."""
    network, claim = own_network(answers, variant), answers["tanh"]
    edges = [(z - b) / w for w, b, _v in network.units for z in (-SATURATED, SATURATED)]
    ends = meant_ends(claim["interval"], edges)
    level = network.b2
    for index, (w, b, v) in enumerate(network.units):
        lowest, highest = sorted(w * x + b for x in ends)
        if lowest < SATURATED and highest > -SATURATED:
            message = _(
                "Somewhere in `tanh.interval`, `|w1[{j}] * x + b1[{j}]|` is less than 3.", j=index
            )
            fail(message, at=claim["interval"], mistake="interval-not-saturated")
        level += v if lowest > 0 else -v
    with part():
        read_interval(claim["interval"], "interval-reversed")
    with part():
        why = _(
            "A saturated unit gives nearly 1 where its `z` is positive, and nearly -1 where it is "
            "negative. Find each unit's sign on your interval, and put those into the output layer."
        )
        if is_close(claim["value"].number(), level - network.b2):
            why = LACKS_B2
        expect_close(claim["value"], [level], unless_arithmetic(claim["value"], level, why))


def require_given_network(answers: Answer, variant: Numbers) -> None:
    """What is said of somebody else's network earns nothing."""
    if variant["w1"]:
        with depends_on("intervals"):
            for name in ("w1", "b1"):
                require_given(answers["network"][name], variant[name])


def meant_ends(interval: Answer, landmarks: list[Fraction]) -> tuple[Fraction, Fraction]:
    """The ends in order. One that is a rounded landmark, such as 0.33 for 1/3, stands for it."""

    def meant(end: Answer) -> Fraction:
        typed = end.number()
        nearest = min(landmarks, key=lambda x: abs(x - typed))
        is_rounded = abs(nearest - typed) < 2 * end.rounding() and is_close(typed, nearest)
        return nearest if is_rounded else typed

    lo, hi = sorted(read_pair(interval))
    if lo == hi:
        read_interval(interval)
    exact_lo, exact_hi = sorted(map(meant, interval.entries()))
    return (exact_lo, exact_hi) if exact_lo < exact_hi else (lo, hi)


def expect_line(claim: Answer, network: LineNetwork, active: Pattern, part: Part) -> None:
    line, unmasked = line_of(network, active), line_of(network, ALL_UNITS)
    others = [line_of(network, units) for units in product((False, True), repeat=len(active))]
    miscounted = OTHER_UNITS if any(is_claimed(claim, other) for other in others) else None
    with part(), hinting(CHECK_THE_LINE):
        why = _("Each unit that passes its input on adds `w2[j] * w1[j]` to the slope.")
        ignored = [unmasked.slope] if is_claimed(claim, unmasked) else []
        why = unless_arithmetic(claim["slope"], line.slope, miscounted or why)
        expect_close(claim["slope"], [line.slope], why, {"relu-mask-ignored": ignored})
    with part(), hinting(CHECK_THE_LINE):
        biases = [b for b, is_active in zip(network.b1, active, strict=True) if is_active]
        unweighted = [network.b2, network.b2 + sum(biases)]
        mistakes = {
            "relu-mask-ignored": [unmasked.intercept] if is_claimed(claim, unmasked) else [],
            "bias-not-propagated": [
                value for value in unweighted if is_claimed(claim, Affine(line.slope, value))
            ],
        }
        why = _("Write `f(x)` out for this interval, and collect the constant terms.")
        if is_claimed(claim, Affine(line.slope, line.intercept - network.b2)):
            why = LACKS_B2
        why = unless_arithmetic(claim["intercept"], line.intercept, miscounted or why)
        expect_close(claim["intercept"], [line.intercept], why, mistakes)


def is_claimed(claim: Answer, line: Affine) -> bool:
    with suppress(SubmissionError):
        typed = claim["slope"].number(), claim["intercept"].number()
        return all(map(is_close, typed, (line.slope, line.intercept)))
    return False
