"""The handout's network, and the drawing of claimed pieces over a network's true graph."""

from collections.abc import Iterable
from typing import NamedTuple

from common.line_network import LineNetwork, Number, curve, spread, to_float, window
from grader.checks import Text, _
from grader.figures import Line, Mark, Plot, Rule

EXAMPLE = LineNetwork.of(w1=[2, -1], b1=[2, 3], w2=[1, -2], b2=1)


class Segment(NamedTuple):
    lo: Number
    hi: Number
    slope: Number
    intercept: Number


def pieces_over_graph(
    title: Text, network: LineNetwork, segments: list[Segment], kinks: Iterable[Number]
) -> Plot:
    ends = sorted({to_float(end) for segment in segments for end in segment[:2]})
    left, right = window([*kinks, *ends], margin=0.6)
    inputs = [*spread(left, right), *(x for x in kinks if left < x < right)]
    marks: list[Mark] = [Rule(x, label=_("your breakpoints")) for x in ends if left < x < right]
    for lo, hi, slope, intercept in segments:
        x = [min(max(to_float(end), left), right) for end in (lo, hi)]
        y = [float(slope) * end + float(intercept) for end in x]
        marks.append(Line([*x], [*y], _("your pieces")))
    marks.append(curve(network, inputs, _("the network"), "expected", dashed=True))
    return Plot(title, marks, Text.verbatim("x"), Text.verbatim("f(x)"))
