"""`answers.yaml`: the student's own pair, proved equal or not in exact arithmetic."""

from contextlib import suppress
from fractions import Fraction

import pytest

from common.line_network import LineNetwork, to_float
from common.own_example import points_to, read_interval
from common.working import unless_arithmetic
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Report,
    SubmissionError,
    _,
    check,
    expect_close,
    expect_typed,
    fail,
    hinting,
)
from grader.figures import Plot, Points
from hw10.pair import (
    CONCLUSIONS,
    pair_plot,
    read_own_pair,
    require_given_ends,
)
from oracles.pieces import breakpoints, gap_inside, gap_outside

ROUNDED = _(
    "Only rounded decimals keep them apart. Parameters count exactly as typed, so write each as "
    "a fraction: `1/3`, not `0.333`."
)
NOT_AS_TYPED = _(
    "The outputs that you wrote do differ, so one at least is not what its network gives. Work out "
    "which units are active at `outside.x`. Then change `x`, or the unit that you meant to differ."
)


@check("counterexample")
def test_pair(answers: Answer, variant: Numbers, part: Part, report: Report) -> None:
    """Whether your networks are equal on the interval, and your values outside it."""
    a, b = read_own_pair(answers)
    lo, hi = read_interval(answers["interval"])
    report.figure(drawing(answers, a, b, lo, hi))
    require_given_ends(answers, variant)
    if (gap := gap_inside(a, b, lo, hi)).size:
        message = _(
            "`a` and `b` differ by {gap} at `x = {x}`, which is in your interval.",
            gap=f"{to_float(gap.size):.3g}",
            x=f"{to_float(gap.x):.10g}",
        )
        if not gap_inside(unrounded(a), unrounded(b), lo, hi).size:
            fail(message, at=answers["b"], hint=ROUNDED)
        fail(message, at=answers["b"], mistake="differ-inside-interval")
    if not gap_outside(a, b, lo, hi).size:
        message = _("`a` and `b` are equal at every input, so nothing outside tells them apart.")
        fail(message, at=answers["b"], mistake="same-everywhere")
    with part():
        report.note(_("Proved exactly: your networks are equal at every input of the interval."))
    with part(), hinting(_("Look in the drawing for an input at which the two graphs part.")):
        x = answers["outside"]["x"]
        if lo <= x.number() <= hi:
            fail(_("`outside.x` is in the interval, whose ends belong to it."), at=x)
        if a(x.number()) == b(x.number()):
            message = _("The networks do differ somewhere, but not at `outside.x`.")
            is_surprise = answers["outside"]["a"].number() != answers["outside"]["b"].number()
            fail(message, at=x, hint=NOT_AS_TYPED if is_surprise else None)
    for name, network, other in (("a", a, b), ("b", b, a)):
        with part(), hinting(_("Work out each unit at `outside.x`, add them up, then add `b2`.")):
            expect_output(answers["outside"][name], name, network, other, x.number())
            if a(x.number()) == b(x.number()):  # as they are all along the interval
                report.note(_("Your outputs earn points for following from your own `outside.x`."))


@check("conclusions", guessable=True)
@pytest.mark.parametrize("key", CONCLUSIONS)
def test_conclusion(answers: Answer, key: str) -> None:
    """Your answer to `{key}`."""
    why = _("Could further units change the function only where you have not looked?")
    expect_typed(
        answers[key], answers[key].boolean(asks_if_same=True), [False], why, {"overclaim": [True]}
    )


def unrounded(network: LineNetwork) -> LineNetwork:
    """With 1/3 for 0.33 or 0.333, and likewise for other fractions that no decimal can spell."""

    def meant(typed: Fraction) -> Fraction:
        places = next((n for n in range(1, 20) if 10**n % typed.denominator == 0), 20)
        simple = typed.limit_denominator(12 if places < 3 else 30)
        recurs = 10**4 % simple.denominator > 0
        return simple if recurs and places > 1 and abs(simple - typed) < 10**-places else typed

    return LineNetwork.of_units(
        [(meant(w), meant(b), meant(v)) for w, b, v in network.units], meant(network.b2)
    )


def expect_output(
    answer: Answer, name: str, network: LineNetwork, other: LineNetwork, x: Fraction
) -> None:
    why = _("It is the output of `{name}` at `outside.x`.", name=name)
    without_relu = sum((v * (w * x + b) for w, b, v in network.units), network.b2)
    if points_to(answer.number(), without_relu, [other(x), network(x) - network.b2]):
        why = _("This is what you get without ReLU. A unit with a negative pre-activation gives 0.")
    expect_close(answer, [network(x)], unless_arithmetic(answer, network(x), why))


def drawing(answers: Answer, a: LineNetwork, b: LineNetwork, lo: Fraction, hi: Fraction) -> Plot:
    through = [x for network in (a, b) for x in breakpoints(network) if lo < x < hi]
    points = []
    with suppress(SubmissionError):  # the pair is worth drawing without them
        x, *values = (float(answers["outside"][key].number()) for key in ("x", "a", "b"))
        through.append(Fraction(x))
        points.append(Points([x, x], [*values], _("your values outside")))
    plot = pair_plot(_("Your two networks"), {"a": a, "b": b}, (lo, hi), through)
    plot.marks += points
    return plot
