"""The handout's pair of networks, and the drawing of any pair."""

from collections.abc import Sequence

from common.line_network import LineNetwork, Number, curve, read_network, spread, to_float, window
from common.own_example import require_given
from grader.checks import Answer, Numbers, Text, _, fail, is_close
from grader.figures import Band, Mark, Plot

EXAMPLE_A = LineNetwork.of(w1=[2], b1=[1], w2=[3], b2=-1)
EXAMPLE_B = LineNetwork.of(w1=[1, -1], b1=[5, 0], w2=[6, 2], b2=-28)
CONCLUSIONS = ("samples_determine_function", "agreement_on_interval_is_global")


def require_given_ends(answers: Answer, variant: Numbers) -> None:
    """The interval that the student's handout prescribes, if any, and the outputs at its ends."""
    require_given(answers["interval"], variant["interval"])
    for x, given in zip(variant["interval"] or [], variant["ends"] or [], strict=True):
        if not is_close(found := read_network(answers["a"])(x), given):
            message = _(
                "At `x = {x}`, `a` gives {found}, and your handout asks for {given}.",
                x=x,
                found=f"{to_float(found):.6g}",
                given=given,
            )
            fail(
                message,
                at=answers["a"],
                hint=_("Start from the line through the two given points."),
            )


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
