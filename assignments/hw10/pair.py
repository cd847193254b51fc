"""The handout's pair of networks, and the drawing of any pair."""

from collections.abc import Sequence

from common.line_network import LineNetwork, Number, curve, spread, window
from grader.checks import Text, _
from grader.figures import Band, Mark, Plot

EXAMPLE_A = LineNetwork.of(w1=[2], b1=[1], w2=[3], b2=-1)
EXAMPLE_B = LineNetwork.of(w1=[1, -1], b1=[5, 0], w2=[6, 2], b2=-28)
CONCLUSIONS = ("samples_determine_function", "agreement_on_interval_is_global")


def pair_plot(
    title: Text,
    networks: dict[str, LineNetwork],
    interval: tuple[Number, Number],
    through: Sequence[Number] = (),
) -> Plot:
    """Two named networks around an interval. The graphs pass through the inputs in `through`."""
    inputs = [*spread(*window([*interval, *through], margin=0.4)), *interval, *through]
    (first_name, first), (second_name, second) = networks.items()
    marks: list[Mark] = [
        Band(float(interval[0]), float(interval[1]), _("the interval")),
        curve(first, inputs, Text.verbatim(f"`{first_name}`"), "a"),
        curve(second, inputs, Text.verbatim(f"`{second_name}`"), "b", dashed=True),
    ]
    return Plot(title, marks, Text.verbatim("x"), Text.verbatim("f(x)"))
