from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader import checks
from grader.checks import Shape, SubmissionError, expect, matches, show

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.fractions() | st.text()
CLAIMS = st.recursive(
    SCALARS | st.sampled_from([10**400, np.zeros((2, 0)), np.array([np.nan]), np.eye(2), b"x"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.frozensets(SCALARS, max_size=3)
        | st.dictionaries(st.sampled_from(["a", 1]), inner)
    ),
    max_leaves=8,
)
EXPECTED = [None, True, 2, 0.5, "word", Shape([2]), [1.0, 2], {"a": [1]}, {"x", "y"}, np.eye(2)]


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (np.float32(0.1), 0.1),
        (np.array([3.0]), 3),
        (Fraction(1, 3), 1 / 3),
        ((1, 0), [True, False]),
        ([[1, 0], (0, 1)], np.eye(2)),
        (4, Shape([4])),
        (np.array([3, 2]), Shape([3, 2])),
        ({"a": 1, "extra": 2}, {"a": 1}),
        (["y", "x"], {"x", "y"}),
        ([], set()),
        (float("-inf"), float("-inf")),
    ],
)
def test_other_forms_of_a_right_value_match(found, expected):
    assert matches(found, expected)


@pytest.mark.parametrize(
    ("found", "expected", "message"),
    [
        (None, [1], "`result` should be a list, but is `None`."),
        ([1], [1, 2], "`result` should have length 2, but has length 1."),
        ({"b": 1}, {"a": 1}, "`result` has no key `'a'`."),
        ([1, 0, 0, 1], np.eye(2), "`result` should have shape `[2, 2]`, but has shape `[4]`."),
        ([[1, 0], [0, 2]], np.eye(2), "`result[1, 1]` is `2.0`, but should be `1.0`."),
        ([{"w": [2, 4]}], [{"w": Shape([4, 2])}], "`result[0]['w']` is `[2, 4]`, but should be"),
        (float("nan"), 1.0, "`result` is `nan`"),
        (100_001, 100_000, "`result` is `100001`"),
        ("1", 1, "`result` should be a number"),
        (["x"], {"x", "y"}, "should be `{'x', 'y'}`"),
    ],
)
def test_the_first_stage_that_misses_is_reported(found, expected, message):
    with pytest.raises(SubmissionError) as failure:
        expect(found, expected)
    assert message in str(failure.value)


@given(CLAIMS)
def test_no_claim_can_crash_a_check(claim):
    readers = [getattr(checks, name) for name in checks.__all__ if name.startswith("as_")]
    for read in [*readers, *(lambda found, e=e: expect(found, e) for e in EXPECTED)]:
        try:
            read(claim)
        except SubmissionError as failure:
            assert len(str(failure)) < 1000
    assert len(show(claim)) <= 401


@pytest.mark.parametrize(("found", "right"), [(1, "0"), (True, "False"), (np.True_, "False")])
def test_a_flag_is_corrected_in_the_form_that_it_was_given(found, right):
    with pytest.raises(SubmissionError, match=f"should be `{right}`"):
        expect(found, False)


@pytest.mark.parametrize(("length", "start"), [(5, "[0, 1, 2, 3, "), (500, "[…, ")])
def test_a_long_list_is_shown_where_it_differs(length, start):
    with pytest.raises(SubmissionError) as caught:
        expect([*range(length - 1), -1], list(range(length)))
    example = caught.value.example
    assert (example.found, example.expected) == (f"{start}-1]", f"{start}{length - 1}]")
