"""The handout's pair of networks, and the drawing of any pair."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from common.line_network import LineNetwork, Number, curve, read_network, spread, to_float, window
from common.own_example import refuse_example, require_given
from grader.checks import Answer, Numbers, Text, _, fail, is_close
from grader.figures import Band, Mark, Plot

EXAMPLE_A = LineNetwork.of(w1=[2], b1=[1], w2=[3], b2=-1)
EXAMPLE_B = LineNetwork.of(w1=[1, -1], b1=[5, 0], w2=[6, 2], b2=-28)
CONCLUSIONS = ("samples_determine_function", "agreement_on_interval_is_global")


def read_own_pair(answers: Answer) -> tuple[LineNetwork, LineNetwork]:
    a, b = read_network(answers["a"]), read_network(answers["b"])
    for name, network in (("a", a), ("b", b)):
        if not kinks(network) and not network(Fraction(0)) and not network(Fraction(1)):
            message = _("`{name}` is 0 at every input, which does not count.", name=name)
            hint = _("Start from a network with a kink, and add a unit to it to make the other.")
            fail(message, at=answers[name], hint=hint)
    if outline(EXAMPLE_A, EXAMPLE_B) in (outline(a, b), outline(b, a)):
        refuse_example(answers["a"])
    return a, b


def kinks(network: LineNetwork) -> dict[Fraction, Fraction]:
    """Where the slope changes, and by how much."""
    changes: dict[Fraction, Fraction] = defaultdict(Fraction)
    for w, b, v in network.units:
        if w:
            changes[-b / w] += v * abs(w)
    return {x: change for x, change in changes.items() if change}


def outline(a: LineNetwork, b: LineNetwork) -> set[tuple[Fraction, Fraction]]:
    """The kinks of `b`, in terms of the one kink of `a`. No shift or scale changes them."""
    if len(kinks(a)) != 1:
        return set()
    ((origin, unit),), others = kinks(a).items(), kinks(b)
    reach = max((x - origin for x in others), key=abs, default=0) or 1
    return {((x - origin) / reach, change / unit) for x, change in others.items()}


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
                hint=_("Work `a` out at that input, unit by unit, and adjust it to fit both ends."),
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
