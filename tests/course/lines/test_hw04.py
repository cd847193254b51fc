from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake import Submission
from grader.samples import samples_of
from hw04.hidden_separability import are_separable

XOR = "[[0, 0], [1, 1], [0, 1], [1, 0]]"
FLOAT32 = """
import numpy as np
W0 = [30.0, 2.0]
def loss(w):
    w = np.array(w, np.float32)
    return (w[0] ** 2 + w[1] / 8) * 2
def buggy_gradient(w):
    return [w[0], 1]
def fixed_gradient(w):
    return [4 * w[0], %s]
"""
ONE_WEIGHT = """
from math import *
W0 = [{}]
loss = lambda w: {}
buggy_gradient = lambda w: [{}]
fixed_gradient = lambda w: [{}]
"""


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=7, unique=True),
    st.data(),
)
def test_separability_matches_a_search_over_directions(points, data):
    cut = data.draw(st.integers(1, len(points) - 1))
    first, second = points[:cut], points[cut:]
    searched = any(
        max(a * x + b * y for x, y in first) < min(a * x + b * y for x, y in second)
        for a, b in product(range(-6, 7), repeat=2)
    )
    assert are_separable(first, second) == searched


def test_the_reported_loss_is_what_torch_reaches(graded):
    x, y = torch.tensor([[-1.0, 0, 1], [1, 0, 1]], dtype=torch.float64)
    start = [[1.0, -1.0], [0.2, 0.2], [1.0, 1.0], 0.0]
    w1, b1, w2, b2 = weights = [torch.tensor(w, dtype=x.dtype, requires_grad=True) for w in start]
    for _ in range(501):
        loss = ((torch.relu(x[:, None] * w1 + b1) @ w2 + b2 - y) ** 2).mean()
        for weight, gradient in zip(weights, torch.autograd.grad(loss, weights), strict=True):
            weight.data -= 0.01 * gradient
    checks = graded("hw04", "wrong/hw04/start-converges").items[2].checks
    (finding,) = (finding for check in checks for finding in check.feedback.findings)
    assert f"MSE of {loss.item():.3g}," in finding.message.render("en")


@pytest.mark.parametrize(
    ("points", "labels", "mix", "named"),
    [
        ("[[0, 0], [2, 0], [1, 0.001], [0, 9]]", "[0, 0, 1, 1]", "[1, 1, 1, 0]", True),
        ("[[0, 0], [1, 0], [2, 0]]", "[0, 0, 1]", "[-1, 2, 1]", True),
        (XOR, "[0, 0, 1, 1]", "[0, 0, 0, 0]", True),
        ("[[1, 1], [1, 1]]", "[0, 1]", "[1, 1]", False),
        (XOR, "[0, 0, 0, 0]", "[1, 1, 1, 1]", False),
        (XOR, "[0, 0, 1, 1]", "[1, 1]", False),
        ("[[1, 1], [0, 0], [4, 0], [0, 4]]", "[1, 0, 0, 0]", "[1, 2, 1, 1]", False),  # handout's
    ],
)
def test_false_certificates_fail(graded, losses, points, labels, mix, named):
    edits = [(XOR, points), ("[0, 0, 1, 1]", labels), ("mix: [1, 1, 1, 1]", f"mix: {mix}")]
    result = graded("hw04", edits=[("answers.yaml", *edit) for edit in edits])
    assert losses(result) == {"capacity-case": ["certificate-invalid"] * named}


@pytest.mark.parametrize(
    ("start", "lost"),
    [
        ("w1: [0, 0], b1: [0, 0], w2: [0, 0]", {}),
        ("w1: [1e100, -1e100], b1: [1e100, 1], w2: [1e100, 1e100]", {}),
        ("w1: [1], b1: [-5], w2: [1]", {"optimisation-case": []}),
    ],
)
def test_other_starts(graded, losses, start, lost):
    edit = ("answers.yaml", "w1: [1, -1], b1: [-5, -5], w2: [1, 1]", start)
    assert losses(graded("hw04", edits=[edit])) == lost


@pytest.mark.parametrize(
    ("code", "named"),
    [
        (FLOAT32 % "0.25", None),
        (FLOAT32 % "0", ["fixed-gradient-wrong"]),
        (ONE_WEIGHT.format(0.3, "sin(900 * w[0])", "0", "900 * cos(900 * w[0])"), None),
        (ONE_WEIGHT.format(0.02, "log(w[0])", "w[0]", "1 / w[0]"), None),
        (ONE_WEIGHT.format(0, "5 + w[0] ** 2", "1", "2 * w[0]"), None),
        (ONE_WEIGHT.format(0, "5 + w[0] ** 2", "1", "0"), ["fixed-gradient-wrong"]),
        (ONE_WEIGHT.format(1, "w[0] ** 2", "2.001 * w[0]", "2 * w[0]"), ["bug-not-detectable"]),
        (ONE_WEIGHT.format(1, "w[0] ** 2", "nan", "2 * w[0]"), []),
        (ONE_WEIGHT.format(1, "w[0] ** 2", "1, 2", "2 * w[0]"), []),
        (ONE_WEIGHT.format(1e20, "w[0]", "1", "0"), []),
        (
            "W0 = [1, 2]\n"
            "loss = lambda w: (w[0] * w[1] - 7) ** 2\n"
            "buggy_gradient = lambda w: [2 * (w[0] * w[1] - 7)] * 2\n"
            "fixed_gradient = lambda w: [2 * (w[0] * w[1] - 7) * v for v in w[::-1]]\n",
            [],  # the handout's
        ),
    ],
)
def test_gradient_checks(graded, losses, code, named):
    assert losses(graded("hw04", files={"solution.py": code})).get("implementation-case") == named


@pytest.mark.parametrize(
    "value", ["[]", "['implementation']", "None", "'capacity'", "[[1]]", "['x'] * 100_000"]
)
def test_constant_causes_earn_nothing(graded, value):
    result = graded("hw04", files={"solution.py": f"causes = lambda evidence: {value}"})
    assert (result.items[0].status, result.items[0].score) == ("failed", 0)


AUTOGRAD = """
import torch
W0 = {w0}
X, Y = torch.tensor([[-1.0, 0, 1], [300, 310, 320]])
f = lambda t: {loss}
loss = lambda w: f(torch.tensor(w)).item()
true = lambda w: torch.autograd.functional.jacobian(f, torch.tensor(w))
fixed_gradient = lambda w: {fixed} * true(w)
buggy_gradient = lambda w: {buggy} * true(w)
"""


@pytest.mark.parametrize(
    ("w0", "loss"),
    [
        ([0.0, 0.0], "((t[0] * X + t[1] - Y) ** 2).mean()"),
        ([300.0, 0.5], "t[0] ** 2 + t[1].sin()"),
        ([1000.0, 0.5], "t[0] ** 2 + t[1].sin()"),
        ([-999.9, 0.5], "t[0] ** 4 + (30 * t[1]).sin()"),
    ],
)
def test_float32_at_a_large_scale(graded, losses, w0, loss):
    for fixed, buggy, named in (
        (1, 0.5, None),
        (2, 0.5, ["fixed-gradient-wrong"]),
        (1, 1.002, ["bug-not-detectable"]),
    ):
        code = AUTOGRAD.format(w0=w0, loss=loss, fixed=fixed, buggy=buggy)
        result = graded("hw04", files={"solution.py": code})
        assert losses(result).get("implementation-case") == named


@pytest.mark.parametrize(
    ("loss", "expected"),
    [("sin(w[0])", "0.877583"), ("float(__import__('numpy').float32(1e6 + sin(w[0])))", "")],
)
def test_only_a_precise_slope_is_shown_as_expected(graded, loss, expected):
    code = ONE_WEIGHT.format(0.5, loss, "0", "-9 * cos(w[0])")
    checks = graded("hw04", files={"solution.py": code}).items[3].checks
    (finding,) = (finding for check in checks for finding in check.feedback.findings)
    assert (finding.mistake, finding.example.expected) == ("fixed-gradient-wrong", expected)


@pytest.mark.parametrize(
    ("parts", "score"),
    [
        ((0, "0", "1", "0"), 0),
        ((0, "w[0]", "0", "1"), 0),
        ((3, "7 - 2 * w[0]", "2", "-2"), 0),
        ((0, "0", "0", "0"), 0),
        ((1, "w[0] ** 2", "2 * w[0]", "2 * w[0]"), 10),
        ((1, "1e30 + w[0]", "7", "5"), 0),
        ((1, "5 * w[0] + sin(w[0])", "7", "5"), 0),
        ((-1, "max(w[0], 0)", "7", "1"), 0),
        ((-0.05, "max(w[0], 0)", "1", "float(w[0] > 0)"), 20),
        ((0.05, "abs(w[0])", "0", "copysign(1, w[0])"), 20),
        ((200, "exp(w[0])", "0", "exp(w[0])"), 20),
        ((0.011, "sqrt(w[0])", "0", "0.5 / sqrt(w[0])"), 20),
    ],
)
def test_unusual_losses(graded, parts, score):
    assert graded("hw04", files={"solution.py": ONE_WEIGHT.format(*parts)}).items[3].score == score


@pytest.mark.parametrize(
    ("x", "y", "w1", "start", "score"),
    [
        ("0", "0", "0", "0", 0),
        ("0, 1", "0, 1", "1", "1", 10),
        ("0, 3e17", "0, 2.1e17", "0.7", "0", 20),
        ("0, 1e17", "0, 100000000000000001", "1", "0", 0),
    ],
)
def test_unusual_data(graded, x, y, w1, start, score):
    network = "{w1: [%s], b1: [0], w2: [1], b2: 0}"
    case = f"{{x: [{x}], y: [{y}], witness: {network % w1}, start: {network % start}}}"
    assert graded("hw04", files={"answers.yaml": f"optimisation: {case}"}).items[2].score == score


def test_a_far_point_of_weight_zero_excuses_no_wrong_mix(graded, losses):
    edits = [
        (XOR, XOR[:-1] + ", [999, 999]]"),
        ("[0, 0, 1, 1]", "[0, 0, 1, 1, 1]"),
        ("mix: [1, 1, 1, 1]", "mix: [1, 0, 1, 0, 0]"),
    ]
    result = graded("hw04", edits=[("answers.yaml", *edit) for edit in edits])
    assert losses(result) == {"capacity-case": ["certificate-invalid"]}


def test_boolean_labels_and_chinese_causes_count(graded, losses):
    edits = [
        ("answers.yaml", "[0, 0, 1, 1]", "[false, no, true, 1]"),
        ("solution.py", '"capacity"', '"表达能力"'),
        ("solution.py", '"optimisation"', '"优化"'),
        ("solution.py", '"implementation"', '"实现"'),
    ]
    assert losses(graded("hw04", edits=edits)) == {}


@pytest.mark.parametrize(
    ("case", "item", "counts"),
    [
        ("points: [[1, 1], [9, 1], [1, -7], [3, -1]], mix: [2, 1, 1, 1]", 1, False),
        ("points: [[0, 0], [3, 0], [0, 3], [1, 1]], mix: [1, 1, 1, 1]", 1, True),
        ("x: [2, 4, 6, 8], y: [3, 5, 7, 9], start: {w1: [-1], b1: [0], w2: [1], b2: 0}", 2, False),
        ("x: [2, 4, 8], y: [3, 5, 9], start: {w1: [-1], b1: [0], w2: [1], b2: 0}", 2, True),
        ("x: [2], y: [3], start: {w1: [0], b1: [0], w2: [0], b2: 999999}", 2, False),
    ],
)
def test_a_case_must_be_new_and_show_its_cause(graded, case, item, counts):
    rest = "labels: [0, 0, 0, 1], witness: {w1: [1], b1: [1], w2: [1], b2: 0}"
    answers = f"capacity: {{{case}, {rest}}}\noptimisation: {{{case}, {rest}}}"
    assert graded("hw04", files={"answers.yaml": answers}).items[item].score == 20 * counts


@pytest.mark.parametrize(("bug", "score"), [("[6 * e(w)] * 2", 0), ("[e(w) * v for v in w]", 20)])
def test_the_handouts_loss_and_bug_with_other_constants(graded, bug, score):
    code = f"""
W0 = [2, 3]
e = lambda w: w[0] * w[1] - 5
loss = lambda w: 3 * e(w) ** 2 + 1
buggy_gradient = lambda w: {bug}
fixed_gradient = lambda w: [6 * e(w) * v for v in w[::-1]]
"""
    assert graded("hw04", files={"solution.py": code}).items[3].score == score


def test_a_classmates_implementation_case_earns_nothing(course, grader):
    hw04 = course.assignment("hw04")
    theirs, mine = hw04.variants.numbered(1), hw04.variants.numbered(2)
    for variant, score in ((mine, 20), (theirs, 0)):
        code = samples_of(hw04)[0].submission(variant).files["solution.py"]
        code = code.replace(variant.name.encode(), mine.name.encode())
        assert grader.grade("hw04", Submission({"solution.py": code})).items[3].score == score


def test_a_gradient_typed_in_as_constants_is_no_gradient(graded, losses):
    code = ONE_WEIGHT.format(50, "w[0] ** 2", "w[0]", 100)
    result = graded("hw04", files={"solution.py": code})
    assert losses(result)["implementation-case"] == ["fixed-gradient-wrong"]


def test_two_passes_that_show_accumulation_are_no_training_mistake(course, graded):
    code = f"""
# variant: {course.assignment("hw04").variants.numbered(1).name}
import torch
W0 = [0.123, 1.0]  # not the slope that the variant asks for
def loss(w):
    return (w[0] + 10) ** 2 + w[1] ** 4
def buggy_gradient(w):
    w = torch.tensor(w, requires_grad=True)
    for _ in range(2):
        loss(w).backward()
    return w.grad.tolist()
def fixed_gradient(w):
    return [2 * (w[0] + 10), 4 * w[1] ** 3]
"""
    result = graded("hw04", files={"solution.py": code, "answers.yaml": None})
    assert "your handout asks for" in str(result.item("implementation-case").message)
    assert (
        result.item("implementation-case")
        .checks[-1]
        .feedback.findings[0]
        .where.source.startswith("W0 =")
    )
    assert "never-stepped" not in result.mistakes


def test_a_witness_that_forgets_relu_is_shown_its_units(graded, hints):
    result = graded("hw04", edits=[("answers.yaml", "y: [1, 0, 1]", "y: [-2, 0, 1]")])
    assert "after ReLU, its units give `[0, 1]`" in hints(result, "optimisation-case")[0]


@pytest.mark.parametrize(("slope", "is_noted"), [("3 * w[0] ** 2", False), ("6 * w[0]", True)])
def test_a_formula_that_is_right_only_near_w0_gets_a_note(graded, losses, notes, slope, is_noted):
    code = f"""
W0 = [2.0, 7.0]
def loss(w): return w[0] ** 3 + w[0] * w[1]
def buggy_gradient(w): return [{slope}, w[0]]
def fixed_gradient(w): return [{slope} + w[1], w[0]]
"""
    result = graded("hw04", files={"solution.py": code})
    assert "implementation-case" not in losses(result)
    assert ("check your formula" in notes(result, "implementation-case")) == is_noted


def test_a_gradient_with_the_asked_number_casts_doubt_on_the_loss_too(course, graded):
    hw04 = course.assignment("hw04")
    code = samples_of(hw04)[0].submission(hw04.variants.numbered(1)).files["solution.py"]
    summed = code.decode().replace("for x, y in DATA) / len(DATA)", "for x, y in DATA)")
    checks = graded("hw04", files={"solution.py": summed}).item("implementation-case").checks
    assert "Either `loss` is not" in str(checks[-1].feedback.findings[0].hint)
