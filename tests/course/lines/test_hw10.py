import pytest

from grader.checks import Draw
from hw10.hidden_pairs import some_pairs
from oracles.pieces import gap_inside

A, B = "{w1: [1], b1: [0], w2: [1], b2: 0}", "{w1: [1, 1], b1: [0, -2], w2: [1, 1], b2: 0}"
KINKS = "[x for x in kinks if lo < x < hi]"
TWIN = '{"w1": net["w1"] + [1], "b1": net["b1"] + [-hi], "w2": net["w2"] + [1], "b2": net["b2"]}'
SAMPLER = """
import numpy as np
def agree(a, b, lo, hi):
    x = np.linspace(lo, hi, {count}, dtype="{dtype}")
    def f(net):
        w1, b1, w2 = (np.array(net[key], x.dtype) for key in ("w1", "b1", "w2"))
        return np.maximum(np.outer(x, w1) + b1, 0) @ w2 + net["b2"]
    return np.abs(f(a) - f(b)).max() <= {tolerance}
"""


@pytest.mark.parametrize("seed", range(10))
def test_every_drawn_pair_is_what_the_handout_promises(seed):
    for kind, pairs in some_pairs(Draw(seed)).items():
        should_differ = kind.startswith(("plainly", "wide", "narrow", "large"))
        for pair in pairs:
            gap = gap_inside(pair.a, pair.b, pair.lo, pair.hi).size
            assert gap >= 0.001 if should_differ else gap == 0
            numbers = [n for net in (pair.a, pair.b) for unit in net.units for n in unit]
            assert all(float(number) == number for number in numbers)


@pytest.mark.parametrize(
    ("count", "dtype", "tolerance"),
    [(100_001, "float64", 1e-9), (1000, "float64", 0), (1000, "float32", 1e-4)],
)
def test_no_sampler_passes_even_by_rounding_noise(graded, count, dtype, tolerance):
    code = SAMPLER.format(count=count, dtype=dtype, tolerance=tolerance)
    (agree,) = (i for i in graded("hw10", files={"solution.py": code}).items if i.id == "agree")
    assert agree.status == "failed"
    assert set(agree.mistakes) <= {"sampled-not-proved"}


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        (KINKS, KINKS + " + [lo + (hi - lo) * k / 99 for k in range(99)]", {}),
        ("for net in (a, b)", "for net in (a,)", {"agree": []}),
        ("-bias / w", "bias / w", {"agree": []}),
        ("-bias / w", "-bias * w", {"agree": []}),
        ("-bias / w", "round(-bias / w, 3)", {"agree": []}),
        (KINKS, "kinks", {"agree": []}),
        ("v * max(", "max(", {"agree": []}),
        (
            KINKS,
            "[x for x in kinks if lo < x < hi and all(not 0 < x - y < 1e-6 for y in kinks)]",
            {"agree": []},
        ),
        ("< 1e-6", "< 0.01", {"agree": []}),
        (TWIN, "net", {"twin": ["same-everywhere"]}),
        (TWIN, '{**net, "b2": net["b2"] + 1e-3}', {"twin": ["differ-inside-interval"]}),
        ("[-hi]", "[-100]", {"twin": ["differ-inside-interval"]}),
        ("[-hi]", "[-1e90]", {}),
        (
            TWIN,
            "dict(w1=[1e100, 5e-324], b1=[1e100] * 2, w2=[1e100] * 2, b2=0)",
            {"twin": ["differ-inside-interval"]},
        ),
        (TWIN, "None", {"twin": []}),
    ],
)
def test_variations_of_the_code(graded, losses, old, new, lost):
    assert losses(graded("hw10", edits=[("solution.py", old, new)])) == lost


@pytest.mark.parametrize("constant", ["True", "False"])
def test_a_constant_earns_nothing(graded, losses, constant):
    result = graded("hw10", files={"solution.py": f"agree = twin = lambda *_: {constant}"})
    assert (result.score, losses(result)) == (40, {"twin": [], "agree": []})


@pytest.mark.parametrize(("copy", "lost"), [("copy", {"twin": []}), ("deepcopy", {})])
def test_a_twin_is_a_new_network(graded, losses, copy, lost):
    grown = f"""new = __import__("copy").{copy}(net)
    for key, value in dict(w1=1, b1=-hi, w2=1).items():
        new[key].append(value)
    return new"""
    assert losses(graded("hw10", edits=[("solution.py", f"return {TWIN}", grown)])) == lost


def test_dividing_by_a_zero_weight_costs_one_part(graded):
    assert graded("hw10", edits=[("solution.py", " if w != 0", "")]).score == 85 - 21 / 4


@pytest.mark.parametrize(
    ("edits", "score", "named"),
    [
        ([("[0, -2]", "[0, -1.999999999999999999999]")], 50, ["differ-inside-interval"]),
        ([("x: 3, a: 3, b: 4", "x: 2, a: 2, b: 2")], 76.25, []),
        ([("x: 3, a: 3, b: 4", "x: -5, a: 0, b: 0")], 76.25, []),
        ([("[-1, 2]", "[2, 2]")], 50, []),
        ([(B, "{w1: [1, 1e-300], b1: [0, -1e100], w2: [1, 1e100], b2: 0}")], 67.5, []),
        (
            [
                (A, "{w1: [1, -1], b1: [5, 0], w2: [6, 2], b2: -28}"),
                (B, "{w1: [2], b1: [1], w2: [3], b2: -1}"),
                ("[-1, 2]", "[0, 2]"),
            ],
            50,
            [],
        ),
    ],
)
def test_variations_of_the_pair(graded, losses, edits, score, named):
    result = graded("hw10", edits=[("answers.yaml", *edit) for edit in edits])
    assert (result.score, losses(result)) == (score, {"counterexample": named})


@pytest.mark.parametrize(
    ("third", "named"),
    [("0.33", []), ("0.333", []), ("0.3334", []), ("0.35", ["differ-inside-interval"])],
)
def test_a_rounded_fraction_is_told_from_a_wrong_pair(graded, losses, hints, third, named):
    b = f"{{w1: [3, 1], b1: [0, -2], w2: [{third}, 1], b2: 0}}"
    result = graded("hw10", edits=[("answers.yaml", B, b)])
    assert (result.score, losses(result)) == (50, {"counterexample": named})
    assert ("rounded decimals" in str(hints(result, "counterexample"))) == (not named)


def test_a_slip_in_an_output_gets_a_hint_on_arithmetic(graded, hints):
    result = graded("hw10", edits=[("answers.yaml", "a: 3, b: 4", "a: 3, b: 6")])
    (hint,) = hints(result, "counterexample")
    assert "add `b2`" in hint


def test_outputs_at_a_wrong_input_keep_their_points_with_a_note(graded, notes):
    result = graded("hw10", edits=[("answers.yaml", "x: 3, a: 3, b: 4", "x: 2, a: 2, b: 2")])
    assert "your own `outside.x`" in notes(result, "counterexample")
    assert "outside.x" not in notes(graded("hw10"), "counterexample")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("[2], b1: [1], w2: [3], b2: 0", "[1, -1], b1: [5, 0], w2: [6, 2], b2: -27"),
        ("[1], b1: [2], w2: [3], b2: 0", "[1, -1, 1], b1: [11, -1, 0], w2: [3, 1, 0], b2: -27"),
        ("[1], b1: [0], w2: [0], b2: 0", "[1], b1: [-4], w2: [1], b2: 0"),
    ],
)
def test_the_example_moved_or_a_zero_function_does_not_count(graded, hints, a, b):
    edits = [(A, f"{{w1: {a}}}"), (B, f"{{w1: {b}}}"), ("[-1, 2]", "[0, 4]")]
    result = graded("hw10", edits=[("answers.yaml", *edit) for edit in edits])
    assert (result.items[0].score, "does not count" in str(result.items[0].message)) == (0, True)


def test_conclusions_may_be_in_chinese(graded, losses):
    assert losses(graded("hw10", edits=[("answers.yaml", "false", "不能")])) == {}


@pytest.mark.parametrize(
    ("close", "score"),
    [
        ("__import__('numpy').allclose({}, {})", 85 - 21 / 4),
        ("__import__('numpy').allclose({}, {}, rtol=0, atol=1e-4)", 85),
        ("__import__('math').isclose({}, {}, abs_tol=1e-9)", 85),
    ],
)
def test_a_tolerance_may_not_grow_past_the_handouts_difference(graded, hints, close, score):
    new = close.format("output(a, x)", "output(b, x)")
    edit = ("solution.py", "abs(output(a, x) - output(b, x)) < 1e-6", new)
    result = graded("hw10", edits=[edit])
    assert (result.score, result.mistakes) == (score, {})
    assert ("fixed tolerance" in str(hints(result, "agree"))) == (score < 85)


def test_a_missed_shift_points_to_b2(graded, hints):
    assert "Only `b2`" in hints(graded("hw10", edits=[("solution.py", "1e-6", "0.01")]), "agree")[0]


@pytest.mark.parametrize(("b", "advice"), [(1, "which units are active"), (0, "in the drawing")])
def test_a_student_who_expects_a_difference_is_sent_to_the_units(graded, hints, b, advice):
    result = graded("hw10", edits=[("answers.yaml", "x: 3, a: 3, b: 4", f"x: -5, a: 0, b: {b}")])
    assert advice in hints(result, "counterexample")[0]


@pytest.mark.parametrize("goes_on", ["u[0] != 0", "not u[0] or lo < -u[1] / u[0] < hi", "u[2]"])
def test_a_search_for_kinks_must_not_stop_at_an_idle_unit(graded, goes_on):
    units = f'takewhile(lambda u: {goes_on}, zip(net["w1"], net["b1"], net["w2"]))'
    edits = [
        ("solution.py", "def output(", "from itertools import takewhile\ndef output("),
        ("solution.py", 'w, bias in zip(net["w1"], net["b1"])', f"w, bias, _ in {units}"),
    ]
    assert graded("hw10", edits=edits).item("agree").score < 25
