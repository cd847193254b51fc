"""The line network and its exact pieces, against evaluation on a grid that holds every kink."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.line_network import LineNetwork, as_network
from grader.errors import SubmissionError
from oracles.pieces import gap_inside, gap_outside, pieces

small = st.integers(-3, 3)
networks = st.builds(
    LineNetwork.of_units, st.lists(st.tuples(small, small, small), max_size=4), small
)
intervals = st.lists(small.map(Fraction), min_size=2, max_size=2, unique=True).map(sorted)
seeded = settings(derandomize=True, deadline=None, max_examples=60)

GRID = [Fraction(step, 12) for step in range(-60, 61)]  # every kink is a multiple of 1/6


@seeded
@given(networks)
def test_pieces_tile_the_line_and_give_the_networks_values(network):
    found = pieces(network)
    assert (found[0].lo, found[-1].hi) == (-np.inf, np.inf)
    for left, right in pairwise(found):
        assert left.lo < left.hi == right.lo
        assert left.active != right.active
    for piece in found:
        for x in (x for x in GRID if piece.lo <= x <= piece.hi):
            assert piece.line(x) == network(x)
            if piece.lo < x < piece.hi:
                assert piece.active == tuple(w * x + b > 0 for w, b, _ in network.units)


@seeded
@given(networks)
def test_float_outputs_are_the_exact_ones(network):
    exact = [float(network(x)) for x in GRID]
    assert network.outputs([float(x) for x in GRID]) == pytest.approx(exact)


@seeded
@given(networks, networks, intervals)
def test_the_gap_inside_is_the_widest_on_the_interval(a, b, interval):
    lo, hi = interval
    assert gap_inside(a, b, lo, hi).size == max(abs(a(x) - b(x)) for x in GRID if lo <= x <= hi)


@seeded
@given(networks, st.lists(st.tuples(small, small, small), max_size=3), intervals)
def test_a_gap_outside_is_found_whenever_there_is_one(a, extra, interval):
    lo, hi = interval
    idle = [(w, b, v) for w, b, v in extra if max(w * lo + b, w * hi + b) <= 0]
    b = LineNetwork.of_units([*idle, *a.units], a.b2)
    assert bool(gap_outside(a, b, lo, hi).size) == any(a(x) != b(x) for x in GRID)


def test_a_network_may_come_as_the_weights_of_two_layers():
    layers = {"w1": np.array([[1.0], [2.0]]), "b1": (0, 1), "w2": [[3, Fraction(1, 3)]], "b2": [5]}
    assert as_network(layers) == LineNetwork.of([1, 2], [0, 1], [3, Fraction(1, 3)], 5)


@pytest.mark.parametrize(
    "change",
    [{"w1": [1, 2]}, {"b1": [np.nan]}, {"w2": "1"}, {"b2": []}, {"w1": [1] * 100_000}],
)
def test_a_malformed_network_is_refused(change):
    with pytest.raises(SubmissionError):
        as_network({"w1": [1], "b1": [0], "w2": [1], "b2": 0} | change)
