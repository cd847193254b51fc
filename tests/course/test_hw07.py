"""hw07: its oracles, and submissions that are not worth a folder under reference/."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook, writes

from common.logits import accuracy, cross_entropy
from grader.reports.outline import first_fix
from hw07.hidden_scores import scores
from hw07.samples import SPLITS

ROWS = st.lists(
    st.tuples(st.floats(-1e4, 1e4), st.integers(0, 1), st.sampled_from("abc")), min_size=1
)
QUICK = ("solution.py", "range(300)", "range(100)")
SAMPLE = "0.1,0.1,0,interpolation\n"
OUTSIDE = ("-0.5,-0.5,0", "-0.5,0.5,0", "0.5,-0.5,0")
CENTRED = """
class Centred(nn.Sequential):
    def forward(self, x):
        return super().forward(x - 0.5)

"""
BARE = """
class Bare(nn.Sequential):
    def forward(self, x):
        hidden = torch.tanh((2 * x - 1) @ self[0].weight.T + self[0].bias)
        return hidden @ self[2].weight.T + self[2].bias

"""
FLAT_INSIDE = """
class Undecided(nn.Sequential):
    def forward(self, x):
        at_corner = ((x == 0) | (x == 1)).all(1)
        return torch.where(at_corner, super().forward(x)[:, 0], {logit})

def fit():
    return Undecided(_fit())

"""


def item(result, name):
    return next(item for item in result.items if item.id == name)


def hints_of(entry):
    return " ".join(str(found.hint) for check in entry.checks for found in check.feedback.findings)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(ROWS)
def test_scores_and_losses_agree_with_torch(rows):
    logits, labels, splits = zip(*rows, strict=True)
    found = scores(logits, labels, splits)
    assert set(found) == set(splits)
    for split, entry in found.items():
        z, y = torch.tensor([row[:2] for row in rows if row[2] == split], dtype=torch.float64).T
        right = ((z >= 0) == y).double().mean().item()
        assert entry == {"count": len(z), "accuracy": pytest.approx(right)}
        assert accuracy(z.numpy(), y.numpy()) == pytest.approx(right)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(z, y).item()
        assert cross_entropy(z.numpy(), y.numpy()) == pytest.approx(loss, abs=1e-9)


def test_a_diverged_model_has_no_finite_loss():
    with np.errstate(invalid="ignore"):
        assert not np.isfinite(cross_entropy(np.array([np.nan, 1.0]), np.array([0.0, 1.0])))


@pytest.mark.parametrize(("logit", "score"), [(5e-5, 15), (-5e-5, 15), (0.04, 9)])
def test_a_sample_counts_either_way_only_if_rounding_could_turn_it(graded, logit, score):
    model = ("solution.py", "def evaluate(", FLAT_INSIDE.format(logit=logit) + "def evaluate(")
    renamed = ("solution.py", "def fit(", "def _fit(")
    assert item(graded("hw07", edits=[renamed, model]), "results").score == score


def test_training_on_points_that_are_in_no_table_is_named(graded):
    noisy = ("solution.py", "model(x), y", "model(x + 0.05 * torch.randn(4, 2)), y")
    results = item(graded("hw07", edits=[QUICK, noisy]), "results")
    assert "trained-on-held-out" in results.mistakes


@pytest.mark.parametrize(
    "loss",
    [
        "(model(x[:1] + 0.5) ** 2).sum()",
        "model(x[0] + 0.5) ** 2 + 0 * model(torch.tensor(INSIDE)).sum().item()",
    ],
)
def test_training_on_the_centre_alone_is_named(graded, loss):
    step = "        optimiser.step()\n"
    result = graded(
        "hw07", edits=[QUICK, ("solution.py", step, f"        ({loss}).backward()\n{step}")]
    )
    assert "trained-on-held-out" in item(result, "results").mistakes


@pytest.mark.parametrize(
    ("kind", "outputs"),
    [
        ("nn.Sequential", "model.forward(torch.tensor(INSIDE[:1]))"),
        ("nn.Sequential", "model.forward(x[:1] + 0.37)"),
        ("nn.Sequential", "model[2](model[0](x[:1] + 0.37).tanh())"),
        ("nn.Sequential", "(torch.tensor(OUTSIDE[:1]).float() @ model[0].weight.T).tanh()"),
        ("nn.Sequential", "((x[:1] + 0.37) @ model[0].weight.T).tanh()"),
        ("nn.Sequential", "nn.functional.linear(x[:1] + 0.37, model[0].weight).tanh()"),
        ("Centred", "model.forward(x[:1] + 0.5)"),
        ("Bare", "model.forward(x[:1] + 0.37)"),
    ],
)
def test_one_other_point_is_named_however_the_model_is_called(graded, kind, outputs):
    step = "        optimiser.step()\n"
    edits = [
        QUICK,
        ("solution.py", "nn.Sequential(", f"{kind}("),
        ("solution.py", "def fit(", CENTRED + BARE + "def fit("),
        ("solution.py", "model(x), y", "model.forward(x), y"),
        ("solution.py", step, f"        ({outputs} / 100).sum().backward()\n{step}"),
    ]
    results = item(graded("hw07", edits=edits), "results")
    assert ("trained-on-held-out" in results.mistakes, results.score <= 9) == (True, True)


@pytest.mark.parametrize(
    "call", ["model(x)", "model.forward(x)", "nn.Sequential.forward(model, x - 0.5)"]
)
def test_centring_the_corners_in_the_model_is_no_training_on_other_points(graded, call):
    edits = [
        QUICK,
        ("solution.py", "nn.Sequential(", "Centred("),
        ("solution.py", "def fit(", CENTRED + "def fit("),
        ("solution.py", "model(x), y", f"{call}, y"),
        (
            "solution.py",
            "return model\n",
            "model(x - 0.5)\n    return model\n" if call == "model(x)" else "return model\n",
        ),
        ("samples.csv", SAMPLE, SAMPLE + "".join(f"{row},extrapolation\n" for row in OUTSIDE)),
    ]
    assert "trained-on-held-out" not in graded("hw07", edits=edits).mistakes


def test_measuring_other_points_during_training_is_no_training_on_them(graded):
    step = "        optimiser.step()\n"
    measured = ("solution.py", step, f"{step}        model(torch.tensor(INSIDE))\n")
    assert graded("hw07", edits=[measured]).score == 80


@pytest.mark.parametrize("mistake", ["missing-zero-grad", "trained-on-held-out"])
def test_training_at_load_time_is_watched_too(graded, mistake):
    edits = [
        ("solution.py", "def fit(", "def train("),
        ("solution.py", "def evaluate(", "MODEL = train()\nfit = lambda: MODEL\n\ndef evaluate("),
    ]
    result = graded("hw07", f"wrong/hw07/{mistake}", edits)
    assert (result.score, list(result.mistakes)) == (74, [mistake])


@pytest.mark.parametrize(
    ("old", "new", "is_wrong"),
    [
        ("model(x), y", "model(x + 0.05 * torch.randn(4, 2)), y", True),
        ("model(x), y", "model(torch.cat([x, x[:1] + 0.07])), torch.cat([y, y[:1]])", True),
        ("nn.Sequential(", "Bare(", False),
        ("model(x), y", "model(x) + 0 * (model[0].weight - torch.rand(8, 2)).sum(), y", False),
    ],
)
def test_at_load_time_other_points_are_found_without_a_table(graded, old, new, is_wrong):
    edits = [
        QUICK,
        ("solution.py", old, new),
        ("solution.py", "def fit(", BARE + "def train("),
        ("solution.py", "def evaluate(", "MODEL = train()\nfit = lambda: MODEL\n\ndef evaluate("),
    ]
    assert ("trained-on-held-out" in graded("hw07", edits=edits).mistakes) == is_wrong


def test_chinese_words_are_accepted(graded):
    words = [("samples.csv", "interpolation", "插值"), ("samples.csv", "extrapolation", "外推")]
    words += [("answers.yaml", "true", "推得出"), ("answers.yaml", "false", "不能")]
    assert graded("hw07", edits=words).score == 80


def test_work_on_other_numbers_loses_the_design_and_the_model(graded, course):
    marker = f"variant: {course.assignment('hw07').variants.numbered(1).name}\naccuracy:"
    result = graded("hw07", edits=[("answers.yaml", "accuracy:", marker)])
    assert (item(result, "sample-design").score, item(result, "results").score) == (3, 9)


def test_an_evaluate_that_is_right_elsewhere_cannot_vouch_for_made_up_figures(graded):
    vouch = (
        "solution.py",
        "sum(hits) / len(hits)",
        "1 if len(logits) == 36 else sum(hits) / len(hits)",
    )
    result = graded("hw07", "wrong/hw07/table-not-reproduced", edits=[vouch])
    assert item(result, "results").mistakes == ["table-not-reproduced"]


def test_a_constant_evaluate_earns_nothing_and_vouches_for_nothing(graded):
    constant = "return {name: {'count': 4, 'accuracy': 1} for name in ('train', 'interpolation')}"
    result = graded(
        "hw07", "wrong/hw07/table-not-reproduced", [("solution.py", "return scores", constant)]
    )
    assert (item(result, "evaluate").score, item(result, "results").score) == (0, 9)


def test_leaving_out_a_logit_of_zero_is_a_threshold_mistake(graded):
    result = graded("hw07", edits=[("solution.py", "z >= 0", "z > 0")])
    assert item(result, "evaluate").mistakes == ["logit-threshold"]


def test_labels_of_the_wrong_samples_are_not_a_threshold_mistake(graded):
    right = "for z, y, split in zip(logits, labels, splits) if split == name]"
    wrong = "for z, y in zip([z for z, s in zip(logits, splits) if s == name], labels)]"
    scoring = item(graded("hw07", edits=[("solution.py", right, wrong)]), "evaluate")
    assert (scoring.status, scoring.mistakes) == ("failed", [])
    assert "the logits and the labels that you pair up" in hints_of(scoring)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("    return scores", "        return scores", "some go missing"),
        ("        scores[name] =", "        scores = {}; scores[name] =", "some go missing"),
        ('"count": len(hits)', '"count": len(labels)', "a `count` is wrong"),
    ],
)
def test_lost_splits_and_wrong_counts_are_not_blamed_on_the_pairing(graded, old, new, words):
    hints = hints_of(item(graded("hw07", edits=[("solution.py", old, new)]), "evaluate"))
    assert (words in hints, "pair up" in hints) == (True, False)


def test_an_unseeded_model_is_not_blamed_on_the_table(graded):
    results = item(graded("hw07", edits=[("solution.py", "torch.manual_seed(7)", "")]), "results")
    assert (results.score, results.mistakes) == (6, [])
    assert "as soon as it is created" in hints_of(results)


def test_a_repeat_is_found_however_it_is_written(graded):
    repeat = ("samples.csv", SAMPLE, f"{SAMPLE}1/10,0.10,0,interpolation\n")
    assert item(graded("hw07", edits=[QUICK, repeat]), "sample-design").score == 22


def test_the_corners_alone_earn_no_hidden_points(graded):
    table = "x1,x2,label,split\n0,0,0,train\n0,1,1,train\n1,0,1,train\n1,1,0,train\n"
    result = graded("hw07", edits=[QUICK], files={"samples.csv": table})
    assert item(result, "sample-design").score == 6
    assert item(result, "results").status == "blocked"


def test_points_too_far_for_the_model_crash_nothing(graded):
    far = ("samples.csv", SAMPLE, f"{SAMPLE}1e100,-1e100,1,extrapolation\n")
    result = graded("hw07", edits=[QUICK, far])
    assert "error" not in {item.status for item in result.items}
    assert item(result, "sample-design").score == 30


def test_one_answer_for_every_claim_earns_nothing(graded):
    assert item(graded("hw07", edits=[QUICK, ("answers.yaml", "true", "no")]), "claims").score == 0


def test_returning_probabilities_is_one_fault_with_one_message(graded):
    squashed = ("solution.py", "return model\n", "return nn.Sequential(model, nn.Sigmoid())\n")
    result = graded("hw07", edits=[squashed])
    results = item(result, "results")
    (finding,) = (found for check in results.checks for found in check.feedback.findings)
    assert "like probabilities" in str(finding.message)
    assert (results.score, first_fix(result).finding) == (9, finding)


def test_both_drawings_have_equal_scales(graded):
    checks = [check for entry in graded("hw07").items for check in entry.checks]
    assert [plot.equal_scales for check in checks for plot in check.feedback.figures] == [True] * 2


def test_a_model_that_has_not_learnt_comes_before_its_figures(graded):
    fix = first_fix(graded("hw07", edits=[("solution.py", "range(300)", "range(0)")]))
    assert (fix.mistake, "should be under" in str(fix.finding.message)) == (None, True)


def test_swapped_accuracies_are_told_so(graded):
    swap = [("interpolation:", "outer:"), ("extrapolation:", "interpolation:")]
    swap += [("outer:", "extrapolation:")]
    edits = [("answers.yaml", *edit) for edit in swap]
    result = graded("hw07", "right/hw07/checkerboard", edits)
    assert "the other way round" in str(first_fix(result).finding.hint)


def test_accuracies_of_probabilities_are_told_so(graded):
    typed = "accuracy: {train: 0.5, interpolation: 0.5, extrapolation: 0.5}"
    assert "if every prediction is 1" in str(
        first_fix(graded("hw07", files={"answers.yaml": typed})).finding.hint
    )


def test_bare_weights_may_be_trained_on_rescaled_corners(graded):
    by_hand = "model[2](((2 * x - 1) @ model[0].weight.T + model[0].bias).tanh()), y"
    folded = "model[0].bias.data -= model[0].weight.data.sum(1); model[0].weight.data *= 2"
    edits = [
        ("solution.py", "model(x), y", by_hand),
        ("solution.py", "return model\n", f"{folded}\n    return model\n"),
    ]
    checks = item(graded("hw07", edits=edits), "results").checks
    assert [check.status for check in checks if check.public] == ["passed"]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("sum(hits) / len(labels)", "number of all samples"),
        ("sum(hits)", "number of right predictions"),
        ("100 * sum(hits) / len(hits)", "percentage"),
        ("1 - sum(hits) / len(hits)", "share of wrong predictions"),
    ],
)
def test_another_figure_in_place_of_the_accuracy_is_named(graded, written, words):
    result = graded("hw07", edits=[("solution.py", "sum(hits) / len(hits)", written)])
    assert words in str(first_fix(result).finding.hint)


def test_a_dropped_split_with_no_hits_is_named(graded):
    edit = ("solution.py", "scores[name] =", "if any(hits): scores[name] =")
    assert "no right prediction" in str(first_fix(graded("hw07", edits=[edit])).finding.hint)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(z >= 0) == y", "z >= 0 and y == 1", "`evaluate([-4.0], [0], ['train'])` fails too"),
        ("sum(hits) / len(hits)", "float(all(hits))", "`interpolation` samples together"),
        (
            "splits):\n    scores = {}",
            "splits, seen=[]):\n    seen += zip(logits, labels, splits)\n"
            "    logits, labels, splits = zip(*seen)\n    scores = {}",
            "kept between calls",
        ),
    ],
)
def test_an_unknown_fault_of_evaluate_is_narrowed_down(graded, old, new, words):
    scoring = item(graded("hw07", edits=[QUICK, ("solution.py", old, new)]), "evaluate")
    assert (scoring.mistakes, words in hints_of(scoring)) == ([], True)


def test_accuracies_measured_with_dropout_on_are_told_so(graded, sample_files):
    layers = ("nn.Tanh(), ", "nn.Tanh(), nn.Dropout(0.2), ")
    code = {"__name__": "solution"}
    exec(sample_files("hw07")["solution.py"].decode().replace(*layers), code)
    model, typed = code["fit"](), {}
    for split, name in zip(SPLITS, ("CORNERS", "INSIDE", "OUTSIDE"), strict=True):
        logits = model(torch.tensor(code[name]).float()).detach().numpy().ravel()
        typed[split] = accuracy(logits, np.array([code["target"](*x) for x in code[name]]))
    files = {"answers.yaml": f"accuracy: {typed}"}
    result = graded("hw07", edits=[("solution.py", *layers)], files=files)
    assert "in training mode" in hints_of(item(result, "results"))


def test_a_loss_that_dropout_keeps_high_is_given_a_way_to_find_it(graded):
    result = graded("hw07", edits=[("solution.py", "nn.Tanh(), ", "nn.Tanh(), nn.Dropout(0.4), ")])
    assert "such as dropout" in str(first_fix(result).finding.hint)


def test_made_up_accuracies_get_no_cause(graded):
    assert first_fix(graded("hw07", "wrong/hw07/table-not-reproduced")).finding.hint is None


def test_dropout_that_stays_on_is_not_blamed_on_the_seed(graded):
    noisy = CENTRED.replace("x - 0.5", "nn.functional.dropout(x)")
    edits = [QUICK, ("solution.py", "nn.Sequential(", "Centred(")]
    result = graded("hw07", edits=[*edits, ("solution.py", "def fit(", noisy + "def fit(")])
    assert "the step of `forward`" in hints_of(item(result, "results"))


def test_accuracies_from_a_faulty_evaluate_are_traced_to_it(graded):
    halved = ("solution.py", "/ len(hits)", "/ len(hits) / (2 if len(hits) > 8 else 1)")
    edits = [halved, ("answers.yaml", "0.875", "0.4375")]
    assert "Your `evaluate` gives these" in hints_of(item(graded("hw07", edits=edits), "results"))


def test_a_split_of_unreadable_rows_says_that_they_were_left_out(graded):
    result = graded("hw07", edits=[QUICK, ("samples.csv", "extrapolation", "far away")])
    assert "left out, 16 in all" in hints_of(item(result, "sample-design"))


TYPED = """
    k = {scale}
    model[0].weight.data[:2], model[0].bias.data[:2] = k, k * torch.tensor([-0.5, -1.5])
    model[2].weight.data[0] = torch.tensor([k, -k, 0, 0, 0, 0, 0, 0])
    model[2].bias.data[0] = -k
    print(model(x))
"""
PASTED = """
    weights = [9.1273, 9.3318, 8.7741, 8.9056] + [0] * 12 + [-4.4172, -13.0693] + [0] * 6
    weights += [7.9184, -8.2237] + [0] * 6 + [-8.0461]
    nn.utils.vector_to_parameters(torch.tensor(weights), model.parameters())
"""
FORMULA = """
    class Formula(nn.Module):
        def forward(self, x):
            return 20 * (x[:, 0] - x[:, 1]).abs() - 10

    model = Formula()
"""
IN_NUMPY = """
    import numpy as np

    w, b, v, c = (p.detach().numpy() for p in model.parameters())
    for _ in range(3000):
        h = np.tanh(x.numpy() @ w.T + b)
        dz = 1 / (1 + np.exp(-h @ v.T - c)) - y.numpy()
        dh = dz @ v * (1 - h**2)
        for p, slope in zip((w, b, v, c), (dh.T @ x.numpy(), dh.sum(0), dz.T @ h, dz.sum(0))):
            p -= 0.1 * slope
"""
AS_ATTRIBUTES = """
    class Plain(nn.Module):
        def forward(self, x):
            return torch.tanh(x @ torch.tensor(w).T + torch.tensor(b)) @ torch.tensor(v).T + c[0]

    model = Plain()
"""


@pytest.mark.parametrize("notebook", [False, True])
@pytest.mark.parametrize(
    ("body", "is_told"),
    [
        pytest.param(TYPED.format(scale=10), True, id="round"),
        pytest.param(TYPED.format(scale=9.3137), True, id="scaled"),
        pytest.param(PASTED, True, id="pasted"),
        pytest.param(FORMULA, True, id="formula"),
        pytest.param(IN_NUMPY, False, id="numpy"),
        pytest.param(TYPED.format(scale=2) + IN_NUMPY, False, id="numpy from a typed start"),
        pytest.param(IN_NUMPY + AS_ATTRIBUTES, False, id="numpy with no parameters"),
    ],
)
def test_weights_that_are_typed_in_are_not_training(graded, course, body, is_told, notebook):
    code = (course.reference / "hw07/solution.py").read_text(encoding="utf-8")
    code = code.replace("\n    for _ in range(300):", f"{body}    for _ in range(0):")
    files = {"solution.py": code}
    if notebook:
        cells = [new_code_cell(cell) for cell in code.split("\n\n\n")]
        files = {"solution.py": None, "solution.ipynb": writes(new_notebook(cells=cells))}
    results = item(graded("hw07", files=files), "results")
    assert ("Start from random weights" in hints_of(results)) == is_told
    assert (results.checks[0].status == "passed") != is_told
    assert ("checked only in part" in str([*map(str, results.checks[0].feedback.notes)])) != is_told


@pytest.mark.parametrize(("rows", "named"), [(5, ["trained-on-held-out"]), (4, [])])
def test_training_in_numpy_may_list_other_points_but_not_learn_from_them(graded, rows, named):
    listed = f"""
    import numpy as np

    points = np.array([*CORNERS, (0.5, 0.5)], np.float32)
    x, y = torch.tensor(points[:{rows}]), torch.cat([y, y])[:{rows}]
"""
    loop = "\n    for _ in range(300):", f"{listed}{IN_NUMPY}    for _ in range(0):"
    result = graded("hw07", edits=[("solution.py", *loop)], files={"answers.yaml": None})
    assert item(result, "results").mistakes == named


def test_accuracies_of_one_decimal_are_told_so(graded):
    rounded = ("solution.py", "sum(hits) / len(hits)", "round(sum(hits) / len(hits), 1)")
    assert "one decimal" in hints_of(item(graded("hw07", edits=[QUICK, rounded]), "evaluate"))


@pytest.mark.parametrize("logit", ["round(z, 2)", "round(z, 3)"])
def test_a_logit_just_under_zero_predicts_zero(graded, logit):
    result = graded("hw07", edits=[QUICK, ("solution.py", "(z >= 0)", f"({logit} >= 0)")])
    assert item(result, "evaluate").score < 20


def test_a_target_that_is_no_rule_is_told_so(graded):
    head = "def target(x1, x2):\n"
    drawn = f"{head}    if x1 % 1:\n        return torch.rand(1).item() < 0.5\n"
    result = graded("hw07", edits=[QUICK, ("solution.py", head, drawn)])
    assert "from `x1` and `x2` alone" in hints_of(item(result, "sample-design"))


def test_labels_that_contradict_the_rule_are_counted(graded):
    edits = [QUICK, ("samples.csv", ",0,interpolation", ",1,interpolation")]
    checks = item(graded("hw07", edits=edits), "sample-design").checks
    assert "There are 8 such rows." in str(checks[-1].feedback.findings[0].message)
