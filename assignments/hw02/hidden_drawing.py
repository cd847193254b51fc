"""Draws the student's network under each activation, with what they claim about it."""

from contextlib import suppress

from common.line_network import LineNetwork, Number, curve, spread, window
from common.own_example import read_pair
from grader.checks import Answer, SubmissionError, Text, _
from grader.figures import Band, Line, Mark, Panels, Plot
from oracles.pieces import breakpoints

TITLES = {"none": _("No activation"), "relu": Text.verbatim("ReLU"), "tanh": Text.verbatim("Tanh")}


def three_functions(network: LineNetwork, answers: Answer) -> Panels:
    plots = [_panel(network, answers, activation) for activation in TITLES]
    return Panels(_("Your network under three activations"), plots)


def _panel(network: LineNetwork, answers: Answer, activation: str) -> Plot:
    marks: list[Mark] = []
    ends: list[float] = []
    with suppress(SubmissionError):  # draw as much as is filled in
        claim = answers[activation]
        ends = sorted(map(float, read_pair(claim["interval"])))
        marks.append(Band(ends[0], ends[1], _("your interval")))
        values = [_claimed(claim, activation, x) for x in ends]
        marks.append(Line([*ends], [*values], _("your answer")))
    kinks = breakpoints(network)
    # Tanh takes a while to level off on either side of a breakpoint.
    bends = [(z - b) / w for w, b, _v in network.units for z in (-2, 2) if activation == "tanh"]
    inputs: list[Number] = [*spread(*window([*kinks, *bends, *ends])), *kinks]
    label = _("the network")
    marks.append(curve(network, inputs, label, "expected", activation=activation, dashed=True))
    return Plot(TITLES[activation], marks, Text.verbatim("x"))


def _claimed(claim: Answer, activation: str, x: float) -> float:
    if activation == "tanh":
        return float(claim["value"].number())
    return float(claim["slope"].number()) * x + float(claim["intercept"].number())
