"""The warm-up: its oracle, and submissions that are not worth a folder under reference/."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checks import Draw
from warmup.hidden_layers import dense, draw_layer, draw_vector

RELU = "return [max(v, 0.0) for v in z] if relu else z"
DENSE_BODY = "    if not x or not weights:"
SKIP_FIT = ("solution.py", "    torch.manual_seed(seed)", "    raise NotImplementedError")


@pytest.fixture
def plain_items(graded):
    """The items that need no training, after these edits to the reference's code."""

    def run(*edits):
        result = graded("warmup", edits=[SKIP_FIT, *(("solution.py", *edit) for edit in edits)])
        return {item.id: item for item in result.items}

    return run


@settings(max_examples=40, derandomize=True)
@given(st.integers(), st.integers(1, 6), st.integers(2, 6))
def test_drawn_layers_agree_with_numpy_and_always_need_relu(seed, inputs, units):
    draw = Draw(seed)
    x = draw_vector(draw, inputs)
    weights, bias = draw_layer(draw, x, units)
    z = np.array(weights) @ x + bias
    assert dense(x, weights, bias) == z.tolist()
    assert dense(x, weights, bias, relu=True) == z.clip(min=0).tolist()
    assert z.min() < 0 < z.max()


def test_right_use_of_a_faulty_dense_keeps_its_hidden_points(plain_items):
    items = plain_items((RELU, "return z"))
    assert items["dense"].mistakes == ["no-activation"]
    assert (items["xor"].score, items["xor"].mistakes) == (15, [])
    assert (items["forward"].score, items["forward"].status) == (16, "blocked")


def test_a_constant_dense_earns_nothing_for_what_builds_on_it(plain_items):
    items = plain_items((DENSE_BODY, f"    return [0.0] * len(bias)\n{DENSE_BODY}"))
    assert items["dense"].score == items["forward"].score == 0
    assert items["xor"].score == 6  # for refusing what is not two bits


def test_refusing_everything_earns_nothing(plain_items):
    items = plain_items((DENSE_BODY, "    if True:"))
    assert items["dense"].score == items["xor"].score == items["forward"].score == 0


def test_xor_without_relu_is_named(plain_items):
    items = plain_items(("[0, -1], relu=True)", "[0, -1])"))
    assert items["xor"].mistakes == ["no-activation"]
    assert items["dense"].status == items["forward"].status == "passed"


def test_overflow_hidden_by_relu_is_noticed(plain_items):
    items = plain_items(("all(map(math.isfinite, z))", "all(v < math.inf for v in z)"))
    assert (items["dense"].status, items["dense"].mistakes) == ("failed", [])


@pytest.mark.parametrize("value", ["None", "'text'", "[math.nan] * 2", "[[1e200] * 999] * 2"])
def test_odd_return_values_never_crash_a_check(plain_items, value):
    items = plain_items(
        (RELU, f"return {value}"),
        ("return dense(h, [[1, -2]], [0])[0]", f"return {value}"),
        ("    return prediction, {", f"    return {value}\n    return prediction, {{"),
    )
    assert "error" not in {item.status for item in items.values()}
    assert items["forward"].score == 0


def test_a_model_that_ignores_its_seed_loses_the_hidden_points(graded):
    edits = [("solution.py", "manual_seed(seed)", "manual_seed(0)")]
    assert graded("warmup", edits=edits).score == 88


def test_a_slip_by_hand_is_charged_once(graded):
    slips = [("z: [-0.5, 0.5]", "z: [-1, 1]"), ("[0, 0.5]\n  y: 0.5", "[0, 1]\n  y: 1")]
    result = graded("warmup", edits=[SKIP_FIT, *(("answers.yaml", *slip) for slip in slips)])
    assert result.items[-1].score == pytest.approx(25 - 5 / 3, abs=0.01)


def test_the_seed_must_decide_the_weights(graded):
    result = graded("warmup", edits=[("solution.py", "torch.manual_seed(seed)", "pass")])
    assert "The same seed" in str(result.item("fit").message)


def test_a_final_sigmoid_is_told_to_change_the_loss_too(graded):
    edits = [("nn.Linear(8, 1)", "nn.Linear(8, 1), nn.Sigmoid()"), ("BCEWithLogits", "BCE")]
    fit = graded("warmup", edits=[("solution.py", *edit) for edit in edits]).item("fit")
    findings = [finding for check in fit.checks for finding in check.feedback.findings]
    assert fit.score == 0
    assert "binary_cross_entropy_with_logits" in str(findings[0].hint)


def first_finding(item):
    return next(finding for check in item.checks for finding in check.feedback.findings)


def test_a_fault_in_the_later_rows_is_told_from_one_in_all(plain_items):
    later = plain_items((RELU, "return [sum(z[: n + 1]) for n in range(len(z))]"))
    every = plain_items((RELU, "return [v + 1 for v in z]"))
    assert "first entry is right" in str(first_finding(later["dense"]).hint)
    assert "first entry is right" not in str(first_finding(every["dense"]).hint)


@pytest.mark.parametrize(("value", "shown"), [("ValueError", "ValueError"), ("print", "None")])
def test_what_came_back_in_place_of_an_error_is_shown(plain_items, value, shown):
    items = plain_items(('raise ValueError("xor', f'return {value}("xor'))
    assert shown in str(first_finding(items["xor"]).example.found)


def test_a_dense_that_writes_into_its_bias_is_named_where_it_spoils_forward(plain_items):
    items = plain_items((RELU, f"bias[:] = z\n    {RELU}"))
    assert "changes its argument `bias`" in str(first_finding(items["forward"]).message)


def test_rounding_is_not_taken_for_a_fault_in_the_sum(plain_items):
    items = plain_items((RELU, f"z = [round(v, 1) for v in z]\n    {RELU}"))
    assert "rounded" in str(first_finding(items["dense"]).hint)


def test_zero_is_a_seed_too(graded):
    edits = [("solution.py", "torch.manual_seed(seed)", "seed and torch.manual_seed(seed)")]
    assert first_finding(graded("warmup", edits=edits).item("fit")).example.call == "fit_xor(0)"


def test_a_wrong_pass_is_shown_once_dense_has_been_cleared(plain_items):
    items = plain_items(('params["b2"])[0]', 'params["b2"], relu)[0]'))
    assert first_finding(items["forward"]).example.call.startswith("forward(")


@pytest.mark.parametrize(
    ("item", "old", "new"),
    [
        ("dense", "+ b for row", "+ round(b, 2) for row"),
        ("dense", "max(v, 0.0) for", "round(max(v, 0.0), 4) for"),
        ("forward", '"z": z,', '"z": [round(v, 4) for v in z],'),
    ],
)
def test_rounding_that_spares_quarters_is_noticed(plain_items, item, old, new):
    items = plain_items((old, new))
    assert [name for name in ("dense", "forward") if items[name].status != "passed"] == [item]


@pytest.mark.parametrize("test", ["math.isfinite(sum(z))", "all(abs(v) < 1e100 for v in z)"])
def test_large_finite_outputs_are_no_overflow(plain_items, test):
    items = plain_items(("all(map(math.isfinite, z))", test))
    assert "nothing overflows" in str(first_finding(items["dense"]).message)


def test_a_dense_in_float32_may_overflow_at_its_own_limit(plain_items):
    old = "[sum(w * v for w, v in zip(row, x)) + b for row, b in zip(weights, bias)]"
    new = "(torch.Tensor(weights) @ torch.Tensor(x) + torch.Tensor(bias)).tolist()"
    assert plain_items((old, new))["dense"].status == "passed"


def test_an_input_that_goes_untested_is_named(plain_items):
    finding = first_finding(plain_items(("(x, bias, *weights)", "(x, *weights)"))["dense"])
    assert str(finding.message).endswith("This input should raise `ValueError`.")
    assert "`bias[1]` is not finite" in str(finding.hint)


def test_a_seed_of_0_that_is_passed_over_is_told_from_other_seeding(graded):
    edit = ("solution.py", "torch.manual_seed(seed)", "if seed: torch.manual_seed(seed)")
    assert "`if seed:`" in str(first_finding(graded("warmup", edits=[edit]).item("fit")).hint)


def test_sums_that_carry_on_are_not_blamed_on_relu_or_on_overflow(plain_items):
    carried = "    z = [sum(z[: n + 1]) for n in range(len(z))]\n    if not all(map("
    item = plain_items(("    if not all(map(", carried))["dense"]
    hints = [str(finding.hint) for check in item.checks for finding in check.feedback.findings]
    assert len(hints) > 2
    assert all("first entry is right" in hint for hint in hints)


def test_a_guard_that_raises_is_shown_with_the_call_that_led_to_it(plain_items):
    forward = plain_items(('params["b2"]', 'params["b2"] * 2'))["forward"]
    assert 'params["b2"] * 2' in str(first_finding(forward).message)


def test_a_relu_that_is_right_only_when_asked_again_is_wrong(plain_items):
    once = """
plain, asked = dense, set()
def dense(x, weights, bias, relu=False):
    is_new = relu and len(bias) == 5 and repr(x) not in asked
    asked.add(repr(x))
    return plain(x, weights, bias, relu and not is_new)

def xor("""
    assert plain_items(("def xor(", once))["dense"].mistakes == ["no-activation"]
