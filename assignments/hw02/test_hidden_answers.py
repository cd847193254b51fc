"""`answers.yaml`: the student's own network under three activations."""

from contextlib import suppress
from fractions import Fraction
from itertools import compress, product

import pytest

from common.line_network import LineNetwork
from common.own_example import points_to, read_interval, read_pair, require_given
from common.working import unless_arithmetic
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Report,
    SubmissionError,
    Text,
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
from oracles.pieces import Affine, Pattern, breakpoints, line_of, pattern_at, unit_breakpoints

SATURATED = 3
ALL_UNITS = (True, True)
CHECK_THE_LINE = _("Put one input from the interval into the network and into your line. Compare.")
SLOPE = _("Each unit that passes its input on adds `w2[j] * w1[j]` to the slope.")
INTERCEPT = _("Write `f(x)` out for this interval, and collect the constant terms.")
LACKS_B2 = _("This is what you get without `b2`, which is added once, whatever the units do.")
UNWEIGHTED = _("This is what you get if no hidden bias is multiplied by its `w2`.")
OTHER_UNITS = _("This is the line that you get from the wrong units. Which pass their input on?")


@check("kinds")
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_kind(answers: Answer, variant: Numbers, activation: str) -> None:
    """The kind of function that `{activation}` gives."""
    require_given_network(answers, variant)
    answer = answers[activation]["kind"]
    why = _("Give the most specific kind that fits `f` on the whole line, not only your interval.")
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
    for index, x in enumerate(unit_breakpoints(network)):
        if lo < x < hi:
            message = _(
                "`w1[{j}] * x + b1[{j}]` changes sign inside `relu.interval`, so no one line fits.",
                j=index,
            )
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
            "It is `b2` plus each unit's `w2[j]`, taken with the sign that its `z` has on your "
            "interval. Write the three terms out."
        )
        first, second = network.w2
        levels = [network.b2 + s * first + t * second for s, t in product((-1, 0, 1), repeat=2)]
        if points_to(claim["value"].number(), level - network.b2, levels):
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
    line, slip = line_of(network, active), slip_shown(claim, network, active)
    for key, right, rule in (
        ("slope", line.slope, SLOPE),
        ("intercept", line.intercept, INTERCEPT),
    ):
        with part(), hinting(CHECK_THE_LINE):
            answer = claim[key]
            why, mistake = slip or (rule, None)
            mistakes = {mistake: [answer.number()]} if mistake and answer.working() != right else {}
            expect_close(answer, [right], unless_arithmetic(answer, right, why), mistakes)


def slip_shown(
    claim: Answer, network: LineNetwork, active: Pattern
) -> tuple[Text, str | None] | None:
    """The slip that gives both the slope and the intercept, if just one does, and its mistake."""
    line = line_of(network, active)
    biases = sum(compress(network.b1, active))
    slips: list[tuple[Affine, Text, str | None]] = [
        (Affine(line.slope, line.intercept - network.b2), LACKS_B2, None),
        (Affine(line.slope, network.b2), UNWEIGHTED, "bias-not-propagated"),
        (Affine(line.slope, network.b2 + biases), UNWEIGHTED, "bias-not-propagated"),
    ]
    for units in product((False, True), repeat=2):
        mistake = "relu-mask-ignored" if units == ALL_UNITS else None
        slips.append((line_of(network, units), OTHER_UNITS, mistake))
    fitting = {(why, mistake) for slipped, why, mistake in slips if is_claimed(claim, slipped)}
    return fitting.pop() if len(fitting) == 1 else None


def is_claimed(claim: Answer, line: Affine) -> bool:
    with suppress(SubmissionError):
        typed = claim["slope"].number(), claim["intercept"].number()
        return all(map(is_close, typed, (line.slope, line.intercept)))
    return False
