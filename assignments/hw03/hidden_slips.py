"""An earlier slip is not charged twice: a value that follows from it counts as right.

Working that has nothing to do with the student's network is no slip, however well it fits together.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from math import inf

from common.line_network import LineNetwork, Number
from grader.checks import Answer, SubmissionError, is_close
from hw03.example import Segment
from oracles.pieces import Affine, Pattern, breakpoints, line_of, pieces, unit_breakpoints


def paired_with(typed: list[Fraction], true: list[Fraction]) -> tuple[Fraction, ...]:
    """The true breakpoints, in the order that best explains the typed ones."""

    def likeness(order: tuple[Fraction, ...]) -> tuple[int, int]:
        return sum(map(is_close, typed, order)), sum(map(is_close, typed, (-x for x in order)))

    return max(permutations(true), key=likeness)


def follows_wrong_line(value: Answer, inputs: list[Fraction], true: Affine, own: Affine) -> bool:
    """Whether only a wrong piece explains `value`. One that is merely rounded is not wrong."""
    is_same_line = is_close(own.slope, true.slope) and is_close(own.intercept, true.intercept)
    return not is_same_line and not any(is_close(value.number(), true(x)) for x in inputs)


def own_breakpoints(answers: Answer, network: LineNetwork) -> list[Fraction]:
    """The typed ones, if one is right or both are upside down, undivided or of the wrong sign."""
    with suppress(SubmissionError):
        if len(typed := sorted(set(answers["breakpoints"].numbers()))) == 2:
            slips = [(b / w, w / b if b else b, b) for w, b, _v in network.units]
            sizes = sorted(map(abs, typed))
            if any(is_close(x, cut) for x in typed for cut in breakpoints(network)) or any(
                all(map(is_close, sizes, sorted(map(abs, pair))))
                for pair in zip(*slips, strict=True)
            ):
                return typed
    return breakpoints(network)


def own_patterns(answers: Answer, network: LineNetwork, index: int) -> list[Pattern]:
    """What a piece between wrong breakpoints leads to, by trying an input or by taking sides."""
    cuts = own_breakpoints(answers, network)
    if all(map(is_close, cuts, breakpoints(network))):
        return []
    ends: list[Number] = [-inf, *cuts, inf]
    lo, hi = ends[index : index + 2]
    order = paired_with(unit_breakpoints(network), cuts)
    biases = [-w * x for w, x in zip(network.w1, order, strict=True)]
    moved = LineNetwork.of(network.w1, biases, network.w2, network.b2)
    tried = [piece.active for piece in pieces(network) if piece.lo < hi and lo < piece.hi]
    return [pieces(moved)[index].active, *tried]


def own_flags(piece: Answer) -> Pattern:
    with suppress(SubmissionError):
        if len(flags := piece["active"].booleans()) == 2:
            return tuple(flags)
    return ()


def own_lines(answers: Answer, network: LineNetwork) -> list[Affine]:
    """The typed lines, if at least two of their six numbers come from the network."""
    with suppress(SubmissionError):
        entries = answers["pieces"].entries()
        typed = [Affine(each["slope"].number(), each["intercept"].number()) for each in entries]
        if len(typed) == 3:
            unweighted = replace(network, w2=(Fraction(1), Fraction(1)))
            true = [piece.active for piece in pieces(network)]
            flags = [own_flags(each) or active for each, active in zip(entries, true, strict=True)]
            for net, patterns in ((network, true), (network, flags), (unweighted, flags)):
                lines = [line_of(net, active) for active in patterns]
                agreements = sum(
                    is_close(own.slope, line.slope) + is_close(own.intercept, line.intercept)
                    for own, line in zip(typed, lines, strict=True)
                )
                if agreements >= 2 and len(set(patterns)) == 3:
                    return typed
    return [piece.line for piece in pieces(network)]


def own_segments(entries: list[Answer]) -> list[Segment]:
    segments = []
    for piece in entries[:20]:
        with suppress(SubmissionError):
            ends = piece["lo"].bound(), piece["hi"].bound()
            segments.append(Segment(*ends, piece["slope"].number(), piece["intercept"].number()))
    return segments
