"""`agree`, on pairs that tell a proof from its usual stand-ins."""

from contextlib import suppress
from typing import NoReturn

from common.line_network import to_float
from grader.checks import (
    Draw,
    Example,
    Part,
    Student,
    SubmissionError,
    Text,
    _,
    as_bool,
    check,
    fail,
    show,
)
from hw10.hidden_pairs import NetworkPair, reshared_probe, sampling_probes, some_pairs
from oracles.pieces import gap_inside

BASIC = ("identical", "plainly different", "different outside")
EQUAL = ("reordered", "rewritten")
NARROW = ("narrow bump in b", "narrow bump in a")
DIFFERENT = ("plainly different", "wide bump", *NARROW, "large outputs")

GROWING_TOLERANCE = _(
    "It does find this difference when both `b2` are small. Compare the difference with a fixed "
    "tolerance: `allclose`, for one, forgives more as the outputs grow."
)
IDLE_UNITS = _(
    "It finds such a difference in other pairs. Here it comes after three units that are 0 on the "
    "interval, one with a `w1` of 0. Print the inputs that `agree` examines: passing over one unit "
    "must not lose the breakpoints of the rest."
)
ONLY_B2 = _(
    "Only `b2` differs, so their slopes are the same everywhere. Print what `agree` compares. "
    "It must depend on `b2`, and a difference of 0.001 must count."
)


@check("agree")
def test_agree(student: Student, draw: Draw, part: Part) -> None:
    """`agree` on networks written in different ways, and on very narrow differences.

    Every pair is tried before any is judged, since it takes all the misses to name a mistake.
    """
    pairs = some_pairs(draw)
    (with_constant_unit,) = pairs.pop("constant unit")  # it may raise, which should cost one part
    after_idle_units = pairs.pop("narrow bump after idle units")
    missed = {
        kind: [pair for pair in group if says_equal(student, pair) == (kind in DIFFERENT)]
        for kind, group in pairs.items()
    }
    missed_when_large = missed.pop("large outputs")  # a fault of its own, whatever else is wrong
    mistake = diagnose(student, pairs, missed)

    def expect_none_missed(*kinds: str) -> None:
        for kind in kinds:
            for pair in missed[kind]:
                explain(student, plainer(student, pair) if kind in NARROW else pair, mistake)

    expect_none_missed(*BASIC)  # without these, a constant answer would earn a share
    for kinds in (EQUAL, ("wide bump",)):
        with part():
            expect_none_missed(*kinds)
    with part():
        expect_none_missed(*NARROW, "same bump")
        for pair in missed_when_large:
            explain(student, pair, None, GROWING_TOLERANCE)
    with part():
        if not says_equal(student, with_constant_unit):
            explain(student, with_constant_unit, None)
        if not any(missed[kind] for kind in NARROW):  # or it has lost its points for those
            for pair in after_idle_units:
                if says_equal(student, pair):
                    explain(student, pair, None, IDLE_UNITS)


def says_equal(student: Student, pair: NetworkPair) -> bool:
    return as_bool(student.agree(*arguments(pair)))


def arguments(pair: NetworkPair) -> tuple[object, ...]:
    return pair.a.as_argument(), pair.b.as_argument(), float(pair.lo), float(pair.hi)


def diagnose(
    student: Student, pairs: dict[str, list[NetworkPair]], missed: dict[str, list[NetworkPair]]
) -> str | None:
    kinds = {kind for kind in missed if missed[kind]}
    if kinds - {"same bump"} == set(NARROW):
        return "sampled-not-proved" if samples(student) else None
    if kinds == {"wide bump", *NARROW} and all(missed[kind] == pairs[kind] for kind in kinds):
        return "endpoints-only"
    if missed["rewritten"] == pairs["rewritten"] and not kinds & {"identical", *DIFFERENT}:
        return "parameters-compared" if compares_parameters(student) else None
    return None


def samples(student: Student) -> bool:
    """Code that looks for the kinks in the wrong place misses narrow bumps too."""
    wide, narrow = sampling_probes()
    with suppress(SubmissionError):
        return not says_equal(student, wide) and says_equal(student, narrow)
    return False


def plainer(student: Student, narrow: NetworkPair) -> NetworkPair:
    """If a wide bump is missed too, narrowness is not the trouble, and small numbers show it."""
    wide = sampling_probes()[0]
    with suppress(SubmissionError):
        return wide if says_equal(student, wide) else narrow
    return narrow


def compares_parameters(student: Student) -> bool:
    """Code that works the outputs out wrongly tells rewritten networks apart too."""
    with suppress(SubmissionError):
        return not says_equal(student, reshared_probe())
    return False


def differs_when_swapped(student: Student, pair: NetworkPair) -> bool:
    a, b, lo, hi = arguments(pair)
    with suppress(SubmissionError):
        return not as_bool(student.agree(b, a, lo, hi))
    return False


def explain(
    student: Student, pair: NetworkPair, mistake: str | None, advice: Text | None = None
) -> NoReturn:
    gap = gap_inside(pair.a, pair.b, pair.lo, pair.hi)
    message = _("These networks are equal on the whole interval, but `agree` says they are not.")
    hint: Text | None = _(
        "Print the comparison that makes `agree` say no, with both values in full. Check that it "
        "is about inputs from `lo` to `hi`, and work the two outputs out by hand."
    )
    if gap.size:
        message = _(
            "These networks differ by {gap} at `x = {x}`, but `agree` says they are equal.",
            gap=f"{to_float(gap.size):.3g}",
            x=f"{to_float(gap.x):.12g}",
        )
        hint = _(
            "Print the inputs that `agree` examines for this pair, and the difference at each. "
            "Is this `x` among them? If so, does it find that difference, and count it?"
        )
        if not mistake and differs_when_swapped(student, pair):
            hint = _(
                "With `a` and `b` swapped, it does find a difference. Print both runs. If they "
                "examine different inputs, it needs the breakpoints of both networks. If only a "
                "sign changes, it needs the absolute value."
            )
        elif pair.a.units == pair.b.units:
            hint = ONLY_B2
    elif mistake:
        hint = None
    example = Example(f"agree{show(arguments(pair))}", show(bool(gap.size)), show(not gap.size))
    fail(message, at=student.agree, mistake=mistake, hint=advice or hint, example=example)
