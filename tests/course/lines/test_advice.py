"""A slip that no rubric names still gets a hint about the step that went wrong."""

import pytest

from grader.reports.outline import first_fix

ENDS = "-b / w - reach / abs(w), -b / w + reach / abs(w)"
NO_TRAINING = ("solution.py", "range(600)", "range(0)")


@pytest.mark.parametrize(
    ("assignment", "old", "new", "advice"),
    [
        ("warmup", "v in zip(row, x)) + b", "v in zip(row, x)) - b", "its own bias"),
        ("warmup", "max(v, 0.0)", "abs(v)", "negative output into 0"),
        ("warmup", "any(bit not in", "all(bit not in", "even one entry"),
        ("warmup", '"z": z', '"z": h', "overwrite `z`"),
        ("warmup", "optimiser.step()", "optimiser.step", "are both inside the loop"),
        ("hw01", "(n_out if bias else 0)", "n_out if bias else 0", "always its weights"),
        ("hw01", "(batch, n_out)", "(batch, n_in)", "a row for each sample"),
        ("hw02", "W1 @ x + b1 > 0", "(W1 @ x + b1).relu()", "by `[1, 0]`"),
        ("hw02", "W1 @ x + b1 > 0", "W1 @ x > 0", "`W1 @ x` alone"),
        ("hw03", "in units if w != 0})", "in units if w != 0})[::-1]", "from left to right"),
        ("hw02", "W1, b1, W2 * active", "W1, W1 @ x + b1, W2 * active", "`A` is right"),
        ("hw10", "for net in (a, b)", "for net in (a,)", "breakpoints of both"),
        ("hw02", "W2 @ b1 + b2", "(W2 * b1).sum() + b2", "`W` is right"),
        ("hw02", "atanh", "atan", "the right centre"),
        ("hw02", ENDS, f"[round(end, 2) for end in ({ENDS})]", "do not round"),
        ("hw02", "-b / w", "b / w", "must be centred"),
        ("hw03", "-b / w", "-b // w", "no unit switches"),
        ("hw03", "sum(v * b for", "sum(b for", "`w2[j] * b1[j]`"),
        ("hw03", "w * x + b > 0", "w > 0", "the same `active`"),
        ("hw03", "x + b > 0", "x + b >= 0", "is 0.0, and"),
        ("warmup", "isfinite, z))", "isfinite, [max(v, 0) for v in z]))", "before ReLU"),
        ("hw03", "w * x + b > 0", "w != 0 and w * x + b > 0", "active only above 0"),
        ("hw01", "*layers[:-1]", "*layers[:-2]", "Which layer's output"),
        ("hw01", "Linear(n_in, n_out)", "Linear(n_in, n_out, False)", "not a plain list"),
        ("hw04", '    if evidence["imp', '    elif evidence["imp', "two of them"),
        ("hw04", ' == "pass"', "", "check that failed"),
        ("hw10", " if lo < x < hi", "", "differ only outside"),
        ("hw10", 'net["w1"] + [1]', 'net["w1"].append(1)', "returns `None`"),
    ],
)
def test_the_first_fix_is_about_the_slip(graded, assignment, old, new, advice):
    edits = [("solution.py", old, new)] + [NO_TRAINING] * (assignment == "warmup")
    hints = [
        text.render("en") for _label, text in first_fix(graded(assignment, edits=edits)).advice
    ]
    assert any(wording in hint for wording in advice.split("|") for hint in hints), hints


def test_an_intercept_without_the_output_bias(graded):
    result = graded("hw02", edits=[("answers.yaml", "b2: 0", "b2: 7")])
    assert "without `b2`" in result.items[1].message.render("en")


def test_flags_in_the_other_order(graded):
    edits = [("[0, 1], slope", "[1,0], slope"), ("[1, 0], slope", "[0,1], slope")]
    result = graded("hw03", edits=[("answers.yaml", *edit) for edit in edits])
    assert "other order" in result.items[1].message.render("en")


def test_training_that_raises_the_loss(graded):
    edits = [("lr=0.05", "lr=0.05, maximize=True"), ("range(600)", "range(40)")]
    result = graded("warmup", edits=[("solution.py", *edit) for edit in edits])
    assert "worse than guessing" in str(first_fix(result).finding.hint)


def test_a_float32_mask_on_float64_weights(graded):
    result = graded("hw02", edits=[("solution.py", "W2 * active", "W2 @ active.float().diag()")])
    assert "`a.to(b.dtype)`" in str(result.item("local-affine").message)


def test_a_caret_for_a_power(graded):
    result = graded("hw04", edits=[("solution.py", "** 2", "^ 2")])
    assert "A power is `**`" in str(first_fix(result).finding.message)


def test_a_tanh_level_without_the_output_bias(graded):
    slips = [("b2: 0", "b2: 7"), ("intercept: 1", "intercept: 8"), ("intercept: 0", "intercept: 7")]
    slips += [("w2: [1, 1]", "w2: [1, 5]"), ("-1, intercept: 8", "-9, intercept: 12")]
    slips += [("value: 0", "value: -4")]
    result = graded("hw02", edits=[("answers.yaml", *slip) for slip in slips])
    assert "`tanh.value` is not right. This is what you get without" in result.items[
        1
    ].message.render("en")


def test_the_line_of_the_other_unit(graded):
    slip = ("answers.yaml", "slope: 1, intercept: 0", "slope: -2, intercept: 1")
    assert "wrong units" in graded("hw02", edits=[slip]).items[1].message.render("en")


def test_a_difference_that_is_seen_in_one_direction_only(graded):
    result = graded("hw10", edits=[("solution.py", "all(abs(", "all((")])
    assert any("absolute value" in text.render("en") for _label, text in first_fix(result).advice)


@pytest.mark.parametrize(
    ("assignment", "old", "new", "item", "advice"),
    [
        ("hw01", "layer1: 12", "layer1: 4×2＋4＝6+4＝10", "parameter-count", "Redo the arithmetic"),
        ("hw01", "layer1: 12", "layer1: 4*2 + 2 = 10", "parameter-count", "for each input"),
        ("hw03", "intercept: 4", "intercept: 2 + 1 + 1 = 5", "pieces", "Redo the arithmetic"),
        ("hw03", "intercept: 4", "intercept: 5", "pieces", "`w2[j] * b1[j]`"),
        ("hw10", "b: 4}", "b: 3 + (3 - 2) = 5}", "counterexample", "Redo the arithmetic"),
        ("hw10", "x: 3, a: 3, b: 4", "x: -3, a: -3, b: 0", "counterexample", "without ReLU"),
    ],
)
def test_a_wrong_value_is_traced_to_its_step(graded, assignment, old, new, item, advice):
    checks = graded(assignment, edits=[("answers.yaml", old, new)]).item(item).checks
    assert any(advice in str(f.message) for check in checks for f in check.feedback.findings)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("slope = sum(", 'slope = (result[-1]["slope"] if result else 0) + sum(', "afresh"),
        ("-b / w", "round(-b / w, 2)", "ends at `x = 0.03`, where no unit switches"),
        (
            "result = []",
            "cuts = [x for x, y in pairwise([*cuts, math.inf]) if y - x > 0.01]\n    result = []",
            "None of your pieces ends at",
        ),
    ],
)
def test_faults_across_pieces_are_pointed_out(graded, hints, old, new, advice):
    result = graded("hw03", edits=[("solution.py", old, new)])
    assert advice in " ".join(hints(result, "enumerate"))


def test_a_missing_last_piece_is_not_blamed_on_its_breakpoint(graded, hints):
    result = graded("hw03", edits=[("solution.py", "*cuts, math.inf]", "*cuts]")])
    assert not result.mistakes
    assert "the whole line" in " ".join(hints(result, "enumerate"))
