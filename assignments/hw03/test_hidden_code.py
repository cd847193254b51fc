"""`pieces`, on networks that the student has not seen."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from fractions import Fraction

import pytest

from common.line_network import LineNetwork
from grader.checks import (
    Draw,
    Example,
    Student,
    StudentError,
    SubmissionError,
    check,
    depends_on,
    fail,
    show,
)
from hw03.advice import expect_table
from oracles.line_draws import Unit, quarter, scattered, units_at
from oracles.pieces import pieces

EdgeCase = Callable[[list[Unit]], None]

ORDINARY = LineNetwork.of(w1=[1, -2, 0.5], b1=[-3, 1, 1], w2=[2, 0.25, -1], b2=0.75)


@check("enumerate")
def test_small_networks(student: Student, draw: Draw) -> None:
    """`pieces` on networks of one, two and three units."""
    for width in (2, 1, 3):
        expect_pieces(student, network_of(draw, units_at(draw, scattered(draw, width))))


@check("enumerate")
def test_wide_network(student: Student, draw: Draw) -> None:
    """`pieces` on a wide network, with breakpoints close together and far away."""
    size = Fraction(draw.randint(17, 25), 4)
    step = Fraction(1, 4)
    close = [(w, step - w, quarter(draw)) for w in (size, size + step)]  # under 0.003 apart
    far = [(step, Fraction(sign * draw.randint(300, 900)), quarter(draw)) for sign in (1, -1)]
    fine = (Fraction(8), -step, quarter(draw))  # at 0.03125, which four decimals do not hold
    others = units_at(draw, [Fraction(0), *scattered(draw, 3)])
    expect_pieces(student, network_of(draw, [*close, *far, fine, *others]))


@pytest.fixture(scope="session")
def handles_ordinary_networks(student: Student) -> bool:
    try:
        expect_pieces(student, ORDINARY)
    except SubmissionError:
        return False
    return True


@pytest.fixture
def edge_case(student: Student, draw: Draw, handles_ordinary_networks: bool) -> EdgeCase:
    """Tries one unusual network. A fault that ordinary ones show too is only reported there."""

    def expect_units(units: list[Unit]) -> None:
        with nullcontext() if handles_ordinary_networks else depends_on("enumerate"):
            expect_pieces(student, network_of(draw, units))

    return expect_units


@check("edge-cases")
def test_shared_breakpoint(edge_case: EdgeCase, draw: Draw) -> None:
    """Units that switch at the same input share one breakpoint."""
    x, other = scattered(draw, 2)
    right, left, third = units_at(draw, [x, x, other])
    edge_case([positive(right), positive(left), third])


@check("edge-cases")
def test_zero_input_weight(edge_case: EdgeCase, draw: Draw) -> None:
    """A unit with `w1[j] = 0` has no breakpoint, and is active only if its bias is above 0."""
    edge_case([*constant_units(draw), *units_at(draw, scattered(draw, 2))])


@check("edge-cases")
def test_zero_output_weight(edge_case: EdgeCase, draw: Draw) -> None:
    """A unit with `w2[j] = 0` still has its breakpoint."""
    (w, b, _v), other = units_at(draw, scattered(draw, 2))
    edge_case([(w, b, Fraction(0)), other])


@check("edge-cases")
def test_kinks_that_cancel(edge_case: EdgeCase, draw: Draw) -> None:
    """A breakpoint counts even where two kinks cancel."""
    (w, b, v), other = units_at(draw, scattered(draw, 2))
    edge_case([(w, b, v), (-w, -b, -v), other])


@check("edge-cases")
def test_no_breakpoint(edge_case: EdgeCase, draw: Draw) -> None:
    """A network with no breakpoint is one piece."""
    edge_case(list(constant_units(draw)))


def expect_pieces(student: Student, network: LineNetwork) -> None:
    try:
        found = student.pieces(network.as_argument())
    except StudentError as error:
        if "ZeroDivisionError" in error.kinds and 0 in network.w1:
            example = Example(call=f"pieces({show(network.as_argument())})")
            fail(error.message, at=error, mistake="zero-weight-division", example=example)
        raise
    table = [
        {
            "lo": float(piece.lo),
            "hi": float(piece.hi),
            "active": list(map(int, piece.active)),
            "slope": float(piece.line.slope),
            "intercept": float(piece.line.intercept),
        }
        for piece in pieces(network)
    ]
    expect_table(found, network, table)


def network_of(draw: Draw, units: list[Unit]) -> LineNetwork:
    return LineNetwork.of_units(draw.sample(units, len(units)), quarter(draw))


def positive(unit: Unit) -> Unit:
    """With a positive output weight, so that its kink cancels no other such unit's."""
    return unit[0], unit[1], abs(unit[2])


def constant_units(draw: Draw) -> Iterator[Unit]:
    for sign in (1, 0, -1):
        yield Fraction(0), sign * abs(quarter(draw)), quarter(draw)
