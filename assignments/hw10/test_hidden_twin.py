"""`twin`, on networks and intervals that the student has not seen."""

from fractions import Fraction
from typing import Any

from common.line_network import LineNetwork, as_network, to_float
from grader.checks import Draw, Example, Student, _, check, fail, inside, show
from oracles.line_draws import quarter, scattered, units_at
from oracles.pieces import gap_inside, gap_outside

ROUNDING = Fraction(1, 10**6)  # room for float32, as a share of the largest terms in the sum
CLEARLY = 1000  # a difference outside must dwarf any rounding inside


@check("twin")
def test_twin(student: Student, draw: Draw) -> None:
    """Whether `twin` equals any network on any interval, and differs from it somewhere outside."""
    start, far = Fraction(draw.randint(5, 15), 4), draw.randint(200, 900)
    for width, lo, hi in (
        (1, -4 - start, 4 + start),  # every kink is inside
        (2, start + 3, start + 5),
        (2, -start - 5, -start - 3),
        (5, start - 2, start - Fraction(7, 4)),
        (3, Fraction(-far), Fraction(far + 50)),
    ):
        network = LineNetwork.of_units(units_at(draw, scattered(draw, width)), quarter(draw))
        expect_twin(student, network, lo, hi)
    if gains_units(student.twin):
        message = _("`twin` changes `net` itself, but should return a new network.")
        hint = _(
            "Build new lists, or use `copy.deepcopy`. `net.copy()` shares its lists with `net`."
        )
        fail(message, at=student.twin, hint=hint, credit=0.5)


@inside
def gains_units(twin: Any) -> bool:
    """Whether the network that is passed to `twin` comes out wider."""
    weights = [2.0]
    twin({"w1": weights, "b1": [1.0], "w2": [3.0], "b2": -1.0}, 0.0, 4.0)
    return len(weights) > 1


def expect_twin(student: Student, network: LineNetwork, lo: Fraction, hi: Fraction) -> None:
    arguments = network.as_argument(), float(lo), float(hi)
    found = student.twin(*arguments)
    twin = as_network(found)
    within, outside = gap_inside(network, twin, lo, hi), gap_outside(network, twin, lo, hi)
    rounding = ROUNDING * largest_terms(network, max(abs(lo), abs(hi)))
    if within.size <= rounding and outside.size > CLEARLY * within.size:
        return
    example = Example(call=f"twin{show(arguments)}", found=show(found))
    if max(within.size, outside.size) <= rounding:
        message = _("The twin computes the same function as `net`, outside the interval too.")
        fail(message, at=student.twin, mistake="same-everywhere", example=example)
    message = _(
        "The twin differs from `net` by {gap} at `x = {x}`, which is in the interval.",
        gap=f"{to_float(within.size):.3g}",
        x=f"{to_float(within.x):.10g}",
    )
    fail(message, at=student.twin, mistake="differ-inside-interval", example=example)


def largest_terms(network: LineNetwork, reach: Fraction) -> Fraction:
    return sum((abs(v) * (abs(w) * reach + abs(b)) for w, b, v in network.units), abs(network.b2))
