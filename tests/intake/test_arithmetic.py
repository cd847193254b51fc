from fractions import Fraction

import pytest

from grader.intake.arithmetic import evaluate


@pytest.mark.parametrize(
    ("working", "value"),
    [
        ("35*9 + 35 ", 350),
        ("3×(31+1)", 96),
        ("3 x 31 + 3", 96),
        ("-6(-9)+20", 74),
        ("0.1 + 1/5", Fraction(3, 10)),
    ],
)
def test_working_is_exact(working, value):
    assert evaluate(working) == value


@pytest.mark.parametrize(
    "text",
    ["", "21", "-3", "a(9)", "2x + 1", "1/0", "9**9**9", "1 + ...", "() + 1", "1+" * 500 + "1"],
)
def test_anything_else_has_no_value(text):
    assert evaluate(text) is None
