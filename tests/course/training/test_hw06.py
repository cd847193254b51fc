import csv
import io

import pytest

from grader.reports.outline import first_fix
from grader.samples import written_by

DRAW = "nn.init.normal_(model[0].weight, std=DEVIATIONS[scheme])"


@pytest.fixture
def edited(graded):
    return lambda *changes: graded("hw06", edits=[("solution.py", *change) for change in changes])


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        ("nn.init.normal_(model[0].weight, std=DEVIATIONS[scheme] ** 0.5)", "not the variance"),
        ("model[0].weight.data.uniform_(-1.73, 1.73).mul_(DEVIATIONS[scheme])", "too evenly"),
        ("model[0].weight.data = torch.rand(4, 2) * DEVIATIONS[scheme]", "`rand`"),
        ("nn.init.normal_(model[0].weight, std=DEVIATIONS[scheme] * 3)", "and deviation 20."),
        ("nn.init.constant_(model[0].weight, DEVIATIONS[scheme])", "not drawn one by one"),
        ("model[0].weight.data[:] = torch.randn(2) * DEVIATIONS[scheme]", "a draw of its own"),
    ],
)
def test_other_distributions_cost_the_schemes_and_not_the_code(edited, lost, said, draw, words):
    result = edited((DRAW, draw))
    assert lost(result).keys() == {"schemes", "observations"}
    assert words in said(result)


def test_a_fixed_seed_is_not_charged_to_the_deviation(edited, lost):
    assert lost(edited(("manual_seed(seed)", "manual_seed(7)"))) == {"controlled": ("failed",)}


def test_a_constant_but_wrong_output_layer_is_not_said_to_vary(edited, lost):
    assert lost(edited(("weight, 0.5)", "weight, 1.0)")))["controlled"] == ("failed",)


@pytest.mark.parametrize(
    ("kept", "missing"),
    [
        ("(1 - model[:2](x) ** 2)", "lack the factor `w2[j]`"),
        ("model[2].weight", "lack the factor `1 - h[j]²`"),
        ("0.5 * (1 - model[:2](x) ** 2)", "every `w2[j]` to be 0.5"),
        ("model[2].weight * (1 - model[:2](x))", "`1 - h[j]` in place of"),
        ("model[2].weight * (1 - model[:2](x)) ** 2", "`(1 - h[j])²` in place of"),
        ("model[2].weight * (1 - model[0](x) ** 2)", "`1 - z[j]²` in place of"),
    ],
)
def test_a_wrong_factor_in_the_formula_is_named(edited, kept, missing):
    by_hand = f"(((model(x).sigmoid() - y) * {kept}).T @ x / len(x)).detach()"
    assert missing in str(first_fix(edited(("model[0].weight.grad.clone()", by_hand))).finding.hint)


def test_a_model_with_other_weights_is_not_shown_as_newly_built(edited, said):
    result = edited(("torch.tanh(model[0](x))", "torch.tanh(x @ model[0].weight.T)"))
    probe = next(item for item in result.items if item.id == "probe")
    calls = [found.example.call for check in probe.checks for found in check.feedback.findings]
    assert {call.split(",")[0] for call in calls} == {"probe(model"}
    assert "given other weights and biases" in said(result)


@pytest.mark.parametrize(
    ("loop", "public", "hidden"),
    [("steps + 1", "after three updates", "too many"), ("1, steps", "after one update", "too few")],
)
def test_a_loop_that_is_off_by_one_is_named(edited, said, loop, public, hidden):
    words = said(edited(("range(steps)", f"range({loop})")))
    assert public in words
    assert hidden in words


def test_gradients_left_by_train_are_stale(edited, lost):
    cleared_last = "    found = {\n"
    result = edited(
        ("    model.zero_grad()\n", ""),
        ("    return {\n", cleared_last),
        ("    }\n\n", "    }\n    model.zero_grad()\n    return found\n\n"),
    )
    assert lost(result) == {"probe": ("failed", "stale-gradients")}


def test_a_broken_train_costs_the_probe_nothing(edited, lost):
    result = edited(("    optimiser = torch", "    raise ValueError\n    optimiser = torch"))
    assert lost(result) == {"training": ("failed",)}


def test_a_wrong_rate_is_measured(edited, lost, said):
    result = edited(("lr=0.1", "lr=0.01"))
    assert lost(result) == {"training": ("failed", "wrong-learning-rate")}
    assert "a learning rate of 0.01, not 0.1." in said(result)


def test_a_probe_that_measures_nothing_does_not_vouch_for_the_table(graded, checkout):
    code = (checkout / "reference/hw06/solution.py").read_text("utf-8")
    code = code.replace("def probe(", "def _replaced(")
    code += "probe = lambda m, x, y: dict(hidden=[[0] * 4] * 6, grad_weight=[[0, 0]] * 4, "
    code += "grad_bias=[0] * 4, loss=0)"
    rows = [
        f"{scheme},{unit},0,0,0" for scheme in ("zeros", "random", "large") for unit in range(4)
    ]
    table = "\n".join(["scheme,unit,mean_abs_output,saturated_fraction,grad_norm", *rows])
    result = graded("hw06", files={"solution.py": code, "observations.csv": table})
    assert result.score == 50


def test_a_unit_that_does_not_exist_is_pointed_out(graded, said):
    result = graded("hw06", edits=[("observations.csv", "zeros,0,", "zeros,4,")])
    assert "units count from 0 to 3" in said(result)


def test_a_fault_in_train_points_at_train(edited, said):
    result = edited(("(model(x), y).backward()", "(model(X), Y).backward()"))
    checks = result.item("training").checks
    places = [finding.where.source for check in checks for finding in check.feedback.findings]
    assert [place.split("(")[0] for place in places] == ["def train"] * 2
    assert "not the fixed batch" in said(result)


def test_a_summed_loss_in_train_is_not_called_a_rate(edited, said):
    result = edited(("(model(x), y).backward()", "(model(x), y, reduction='sum').backward()"))
    assert "summed over the samples" in said(result)


@pytest.mark.parametrize(
    ("change", "score", "words"),
    [
        (("(model(x), y)\n", "(model(x).squeeze(), y[:, 0])\n"), 82.5, "not on just one"),
        (("(model(x), y).back", "(model(x).squeeze(), y[:, 0]).back"), 88, "not on just one"),
    ],
)
def test_a_small_slip_is_named_and_costs_little(edited, said, change, score, words):
    result = edited(change)
    assert result.score == score
    assert words in said(result)


def test_a_summed_loss_in_probe_costs_little_but_cannot_have_made_the_table(edited, lost, said):
    result = edited(("(model(x), y)\n", "(model(x), y, reduction='sum')\n"))
    assert result.item("probe").score == 20
    assert "sum over the samples" in said(result)
    assert lost(result)["observations"] == ("blocked",)


def test_random_hidden_biases_leave_the_distributions_their_points(edited):
    result = edited(("    nn.init.zeros_(model[0].bias)\n", ""))
    assert result.item("schemes").score == 16.8


@pytest.mark.parametrize("key", range(6))
def test_drawn_weights_do_not_strain_a_sigmoid_and_bce(graded, lost, key):
    edit = ("solution.py", "_with_logits(model(x), y)", "(model(x).sigmoid(), y)")
    assert lost(graded("hw06", edits=[edit], key=bytes([key]) * 32)) == {}


@pytest.mark.parametrize(
    ("column", "spoil", "words"),
    [
        ("saturated_fraction", lambda share: round(6 * share), "counts the saturated samples"),
        ("grad_norm", lambda norm: norm**2, "square of the norm"),
        ("mean_abs_output", lambda mean: mean + 1, "other columns are right"),
    ],
)
def test_one_wrong_column_costs_a_third(graded, checkout, said, column, spoil, words):
    text = (checkout / "reference/hw06/observations.csv").read_text("utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    writer = csv.DictWriter(table := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows({**row, column: spoil(float(row[column]))} for row in rows)
    result = graded("hw06", files={"observations.csv": table.getvalue()})
    assert result.item("observations").score == 10
    assert words in said(result)


def test_saturation_without_the_absolute_value_is_named(graded, checkout, said):
    code = (checkout / "reference/hw06/solution.py").read_text("utf-8")
    exec(code, names := {"__name__": "solution"})
    hidden = names["probe"](names["build_model"]("large", 7), names["X"], names["Y"])["hidden"]
    text = (checkout / "reference/hw06/observations.csv").read_text("utf-8")
    rows = [line.split(",") for line in text.splitlines()]
    for row in rows:
        if row[0] == "large":
            row[3] = str((hidden[:, int(row[1])] > 0.99).float().mean().item())
    result = graded("hw06", files={"observations.csv": "\n".join(map(",".join, rows))})
    assert result.item("observations").score == 10
    assert "outputs below -0.99" in said(result)


def made_with(sample_files, old, new):
    """The table that the reference writes after this edit."""
    files = sample_files("hw06")
    assert old.encode() in files["solution.py"]
    files["solution.py"] = files["solution.py"].replace(old.encode(), new.encode())
    return written_by(files, "observations.csv")


def test_rows_taken_for_units_are_named(graded, sample_files, said):
    result = graded("hw06", files=made_with(sample_files, "[:, unit]", "[unit]"))
    assert result.item("observations").score == 10
    assert "taken for units" in said(result)


def test_a_guess_of_full_saturation_is_not_blamed_on_rows(graded, sample_files, said):
    # With this seed, the first four samples saturate every unit, so their rows give 1 too.
    files = sample_files("hw06")
    code = files["solution.py"].replace(b"SEED = 7", b"SEED = 10")
    guess = code.replace(b"(size > 0.99).float().mean()", b"float(scheme == 'large')")
    table = written_by({**files, "solution.py": guess}, "observations.csv")
    advice = said(graded("hw06", files={**table, "solution.py": code}))
    assert "other columns are right" in advice
    assert "taken for units" not in advice


def test_two_columns_without_the_absolute_value_are_one_slip(graded, sample_files, said):
    result = graded("hw06", files=made_with(sample_files, ".abs()", ""))
    assert result.item("observations").score == 10
    assert "with its sign" in said(result)


def test_a_table_from_another_seed_is_told_which_rows_miss(graded, sample_files, said):
    files = made_with(sample_files, "(scheme, SEED)", "(scheme, SEED + 1)")
    advice = said(graded("hw06", files=files))
    assert ("for `random`, `large`." in advice, "GPU" in advice) == (True, False)


def test_units_may_be_counted_from_one(graded, lost):
    edits = [("observations.csv", f",{unit},", f",{unit + 1},") for unit in (3, 2, 1, 0)]
    assert lost(graded("hw06", edits=edits)) == {}


@pytest.mark.parametrize(
    ("zeros", "large"), [("全零", "大权重"), ("全零初始化", "large初始化"), ("All zeros", "Large")]
)
def test_schemes_are_read_in_either_language(graded, lost, zeros, large):
    edits = [
        ("answers.yaml", "symmetric: zeros", f"symmetric: {zeros}"),
        ("answers.yaml", "saturated: large", f"saturated: {large}"),
        ("observations.csv", "zeros", zeros),
    ]
    assert lost(graded("hw06", edits=edits)) == {}


def test_a_probe_under_no_grad_is_told_so(graded, lost):
    result = graded("hw06", "wrong/hw06/detached-graph")
    assert lost(result) == {"probe": ("failed", "detached-graph"), "observations": ("blocked",)}
    assert "no_grad" in str(result.mistakes["detached-graph"].hint)


@pytest.mark.parametrize(
    "change", [("def probe(", "def look("), ("torch.tanh(model[0](x))", "model[0](x)")]
)
def test_a_right_table_waits_for_a_probe_that_makes_it(edited, lost, change):
    assert lost(edited(change))["observations"] == ("blocked",)


def test_a_transposed_gradient_keeps_its_table(edited, lost):
    assert lost(edited(("weight.grad.clone()", "weight.grad.T"))) == {"probe": ("failed",)}


CLEARED_LAST = [
    ("        optimiser.zero_grad()\n", ""),
    ("optimiser.step()\n", "optimiser.step()\n        optimiser.zero_grad()\n"),
]


def test_clearing_after_the_step_is_right(edited, lost):
    assert lost(edited(*CLEARED_LAST)) == {}


def test_a_probe_of_the_fixed_batch_is_told_so(edited, said):
    fixed = ("    model.zero_grad()\n", "    model.zero_grad()\n    x, y = X, Y\n")
    assert "not the fixed batch" in said(edited(fixed))


def test_a_table_of_trained_models_is_told_so(graded, sample_files, said):
    trained = "train(m := build_model(scheme, SEED), X, Y, 100) or m"
    files = made_with(sample_files, "build_model(scheme, SEED)", trained)
    assert "before any training" in said(graded("hw06", files=files))


@pytest.mark.parametrize(
    ("first_line", "words"),
    [("x, y = X, Y", "not the fixed batch"), ("model = build_model('zeros', 0)", "not a copy")],
)
def test_the_public_check_says_what_was_trained_instead(edited, first_line, words):
    result = edited(("    optimiser = torch", f"    {first_line}\n    optimiser = torch"))
    (public,) = (check for check in result.item("training").checks if check.public)
    assert words in str(public.feedback.findings[-1].hint)


def test_a_share_that_no_count_gives_is_not_blamed_on_a_gpu(graded, checkout, said):
    kept = (checkout / "reference/hw06/observations.csv").read_text("utf-8").splitlines()[:5]
    rows = [f"random,{unit},0.41,0,0.12" for unit in range(4)]
    rows += [f"large,{unit},0.99,0.95,0.001" for unit in range(4)]
    words = said(graded("hw06", files={"observations.csv": "\n".join(kept + rows)}))
    assert ("no count out of" in words, "GPU" in words) == (True, False)


def test_doubled_gradients_are_not_said_to_lack_the_output_weight(edited, said):
    result = edited(("model[0].weight.grad.clone()", "2 * model[0].weight.grad"))
    advice = said(result)
    assert "Right in this call: `hidden`, `grad_bias`, `loss`." in advice
    assert ("lack the factor" in advice, "sum over" in advice) == (False, False)


@pytest.mark.parametrize("name", ["weight", "bias"])
def test_a_parameter_in_place_of_its_gradient_is_named(edited, said, name):
    result = edited((f"model[0].{name}.grad.clone()", f"model[0].{name}.data.clone()"))
    assert f"`grad_{name}` holds the parameter itself" in said(result)


def test_old_gradients_of_the_biases_alone_are_stale(edited, lost, said):
    result = edited(("model.zero_grad()", "model[0].weight.grad = None"))
    assert lost(result) == {"probe": ("failed", "stale-gradients")}
    assert "probed before" in said(result)


def test_one_deviation_near_a_square_is_not_called_a_variance(edited, said):
    advice = said(edited(('"random": 0.5', '"random": 0.25')))
    assert ("and deviation 0.5." in advice, "variance" in advice) == (True, False)


def test_a_fault_that_starts_at_the_second_step_is_told_so(edited):
    result = edited(("lr=0.1", "lr=0.1, momentum=0.9"))
    assert "One step is right" in str(first_fix(result).finding.hint)


def test_clipped_gradients_are_not_the_recipe(edited, lost):
    clipped = "nn.utils.clip_grad_norm_(model.parameters(), 2); optimiser.step()"
    assert "training" in lost(edited(("optimiser.step()", clipped)))


def test_a_parameter_that_is_never_updated_is_named_on_the_example(edited):
    result = edited(("optimiser.step()", "model[2].bias.grad.zero_(); optimiser.step()"))
    assert "left the output bias unchanged" in str(first_fix(result).finding.hint)


def test_a_seed_of_zero_that_is_ignored_is_named(edited, said):
    result = edited(("torch.manual_seed(seed)", "seed and torch.manual_seed(seed)"))
    assert "with the seed 0, but not with 1" in said(result)


def test_training_on_a_batch_of_its_own_is_told_so(edited):
    start = "def train(model, x, y, steps):\n"
    result = edited((start, f"{start}    x, y = torch.ones(1, 2), torch.ones(1, 1)\n"))
    checks = result.item("training").checks
    assert "whatever its `x` and `y`" in str(checks[-1].feedback.findings[0].message)


def test_hidden_outputs_without_their_biases_are_told_so(edited, said):
    result = edited(("torch.tanh(model[0](x))", "torch.tanh(x @ model[0].weight.T)"))
    assert "leave out the hidden biases" in said(result)
