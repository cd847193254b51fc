"""`answers.yaml`: the student's own two-unit network, against its exact pieces."""

from contextlib import suppress
from fractions import Fraction
from math import inf

import pytest

from common.line_network import LineNetwork, Number
from common.own_example import read_two_units
from common.working import note_followed, unless_arithmetic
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
    fail,
    is_close,
    wrong_answer,
)
from hw03.example import EXAMPLE, pieces_over_graph
from hw03.hidden_slips import (
    follows_wrong_line,
    own_breakpoints,
    own_flags,
    own_lines,
    own_patterns,
    own_segments,
    paired_with,
)
from oracles.pieces import Pattern, breakpoints, line_of, pieces, unit_breakpoints

RULES = {
    "slope": _("Each active unit adds `w2[j] * w1[j]` to the slope."),
    "intercept": _("Start from `b2`. Each active unit adds its bias, weighted: `w2[j] * b1[j]`."),
}


@pytest.fixture
def network(answers: Answer, variant: Numbers) -> LineNetwork:
    with depends_on("breakpoints"):
        return read_two_units(answers["network"], EXAMPLE, variant)


@check("breakpoints")
def test_breakpoints(answers: Answer, variant: Numbers, part: Part) -> None:
    """The breakpoints of your network, each listed once."""
    true = unit_breakpoints(read_two_units(answers["network"], EXAMPLE, variant))
    listing = answers["breakpoints"]
    typed = listing.numbers()
    if len(typed) != 2:
        are_true = bool(typed) and all(any(is_close(x, cut) for cut in true) for x in typed)
        is_short, repeats = len(typed) == 1, len(set(typed)) < len(typed)
        mistake = "breakpoint-missed" if is_short else "duplicate-breakpoint" if repeats else None
        fail(
            _("`breakpoints` should have one entry for each of your two units."),
            at=listing,
            mistake=mistake if are_true else None,
            credit=0.5 * are_true,
        )
    for entry, cut in zip(listing.entries(), paired_with(typed, true), strict=True):
        with part():
            why = _("Each unit gives one breakpoint: the input at which its pre-activation is 0.")
            expect_close(entry, [cut], why, {"breakpoint-sign": [-cut]})


@check("pieces")
def test_pieces(answers: Answer, network: LineNetwork, part: Part, report: Report) -> None:
    """The ends, active units, slope and intercept of each piece."""
    entries, true = answers["pieces"].entries(), pieces(network)
    if segments := own_segments(entries):
        title = _("Your pieces over your network")
        report.figure(pieces_over_graph(title, network, segments, breakpoints(network)))
    if len(entries) != 3:
        with depends_on("breakpoints"):
            message = _("Two breakpoints cut the line into three pieces. List each of them once.")
            fail(message, at=answers["pieces"], mistake=missed(entries))
    own_ends: list[Number] = [-inf, *own_breakpoints(answers, network), inf]
    flags = [own_flags(entry) for entry in entries]
    lacks_b2 = all_are(entries, "intercept", [piece.line.intercept - network.b2 for piece in true])
    for index, (entry, piece) in enumerate(zip(entries, true, strict=True)):
        patterns = [piece.active, *own_patterns(answers, network, index)]
        with part():
            why = _("The pieces run from `-inf` to `inf`, left to right, and meet at breakpoints.")
            expect_close(entry["lo"], [piece.lo, own_ends[index]], why)
            expect_close(entry["hi"], [piece.hi, own_ends[index + 1]], why)
            expect_pattern(entry["active"], patterns, network, flags)
            ends = entry["lo"].bound(), entry["hi"].bound()
            are_true = [*map(is_close, ends, (piece.lo, piece.hi)), flags[index] == piece.active]
            if not all(are_true):
                key = ("lo", "hi", "active")[are_true.index(False)]
                note_followed(report, entry[key], "breakpoints")
        lines = [piece.line]
        # Flags that repeat are no attempt to follow, unless a wrong breakpoint leads to them.
        if len(set(flags) - {()}) == 3 or flags[index] in patterns:
            lines.append(line_of(network, flags[index]))
        for key, rule in RULES.items():
            with part():
                answer, right = entry[key], [getattr(line, key) for line in lines]
                why = unless_arithmetic(answer, right[0], unless_flags(entry, key, network, rule))
                dropped = [right[0] - network.b2] if key == "intercept" and lacks_b2 else []
                expect_close(answer, right, why, {"output-bias-dropped": dropped})
                if not is_close(answer.bound(), right[0]):
                    note_followed(report, answer, entry["active"].path)


@check("boundaries")
def test_boundaries(answers: Answer, network: LineNetwork, part: Part, report: Report) -> None:
    """At each breakpoint, the value of the piece on either side."""
    entries = answers["boundaries"].entries()
    if len(entries) != 2:
        with depends_on("breakpoints"):
            message = _("`boundaries` should have one entry for each of the two breakpoints.")
            fail(message, at=answers["boundaries"])
    entries.sort(key=lambda entry: entry["x"].number())
    cuts = zip(breakpoints(network), own_breakpoints(answers, network), strict=True)
    true, own = pieces(network), own_lines(answers, network)
    without_b2 = [network(x) - network.b2 for x in breakpoints(network)]
    lacks_b2 = all(all_are(entries, side, without_b2) for side in ("left", "right"))
    for index, (entry, places) in enumerate(zip(entries, cuts, strict=True)):
        with part():
            expect_close(entry["x"], places, _("A boundary is at a breakpoint."))
            inputs = [entry["x"].number(), *(x for x in places if is_close(entry["x"].number(), x))]
            for side, beside in (("left", index), ("right", index + 1)):
                lines = [true[beside].line, own[beside]]
                right = [line(x) for line in lines for x in inputs]
                why = _("It is the network's output at `x`, and the piece on that side gives it.")
                why = unless_arithmetic(entry[side], network(places[0]), why)
                dropped = {"output-bias-dropped": without_b2 if lacks_b2 else []}
                expect_close(entry[side], right, why, dropped)
            if not is_close(entry["x"].number(), places[0]):
                note_followed(report, entry["x"], "breakpoints")
            followed = [
                (side, beside)
                for side, beside in (("left", index), ("right", index + 1))
                if follows_wrong_line(entry[side], inputs, true[beside].line, own[beside])
            ]
            for side, beside in followed:
                note_followed(report, entry[side], f"pieces[{beside}]")
            is_slip = followed or not is_close(entry["x"].number(), places[0])
            if is_slip and not is_close(entry["left"].number(), entry["right"].number()):
                message = _(
                    "Your pieces do not meet at `x = {x}`. A ReLU network has no jumps, so a piece "
                    "or the breakpoint is wrong.",
                    x=f"{float(entry['x'].number()):.6g}",
                )
                report.note(message)


def missed(entries: list[Answer]) -> str | None:
    """Two pieces that meet lack a breakpoint. Two that do not may only lack a piece."""
    segments = own_segments(entries)
    are_joined = len(segments) == len(entries) == 2 and segments[0].hi == segments[1].lo
    return (
        "breakpoint-missed"
        if are_joined and (segments[0].lo, segments[1].hi) == (-inf, inf)
        else None
    )


def all_are(entries: list[Answer], key: str, values: list[Fraction]) -> bool:
    """One number can match a slip by chance, so it takes a whole column to name one."""
    with suppress(SubmissionError):
        return all(map(is_close, [entry[key].number() for entry in entries], values))
    return False


def unless_flags(entry: Answer, key: str, network: LineNetwork, rule: Text) -> Text:
    """The rule for a slope or an intercept, unless it was rightly applied to the typed flags."""
    flags = own_flags(entry)
    if flags and all_are([entry], key, [getattr(line_of(network, flags), key)]):
        return _(
            "It is what your `{flags}` gives, so correct that first.", flags=entry["active"].path
        )
    return rule


def expect_pattern(
    answer: Answer, right: list[Pattern], network: LineNetwork, flags: list[Pattern]
) -> None:
    if len(answer.booleans()) != 2:
        wrong_answer(answer, _("It has a 1 or a 0 for each unit, in the order of `w1`."))
    if tuple(answer.booleans()) not in right:
        why = _("Pick an input inside the piece, and see which pre-activations are above 0.")
        if is_flipped(network, flags):
            wrong_answer(answer, why, "active-side-flipped")
        if flags == [piece.active[::-1] for piece in pieces(network)]:
            why = _("Your flags fit the units in the other order. List them in the order of `w1`.")
        wrong_answer(answer, why)


def is_flipped(network: LineNetwork, flags: list[Pattern]) -> bool:
    """Whether some unit has the opposite flag in every piece."""
    true = [piece.active for piece in pieces(network)]
    return all(flags) and any(
        all(own[unit] != right[unit] for own, right in zip(flags, true, strict=True))
        for unit in range(2)
    )
