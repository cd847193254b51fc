import pytest

DRAW = "nn.init.normal_(model[0].weight, std=DEVIATIONS[scheme])"


@pytest.fixture
def edited(graded):
    return lambda *changes: graded("hw06", edits=[("solution.py", *change) for change in changes])


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        ("nn.init.normal_(model[0].weight, std=DEVIATIONS[scheme] ** 0.5)", "not the variance"),
        ("model[0].weight.data.uniform_(-1.73, 1.73).mul_(DEVIATIONS[scheme])", "too evenly"),
        ("nn.init.constant_(model[0].weight, DEVIATIONS[scheme])", "not drawn one by one"),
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
    assert lost(result) == {"training": ("failed",)}
    assert "The learning rate is 0.01, not 0.1." in said(result)


def test_a_probe_that_measures_nothing_does_not_vouch_for_the_table(graded, checkout):
    code = (checkout / "reference/hw06/solution.py").read_text("utf-8")
    code += "probe = lambda m, x, y: dict(hidden=[[0] * 4] * 6, grad_weight=[[0, 0]] * 4, "
    code += "grad_bias=[0] * 4, loss=0)"
    rows = [
        f"{scheme},{unit},0,0,0" for scheme in ("zeros", "random", "large") for unit in range(4)
    ]
    table = "\n".join(["scheme,unit,mean_abs_output,saturated_fraction,grad_norm", *rows])
    result = graded("hw06", files={"solution.py": code, "observations.csv": table})
    assert result.score == 50


def test_units_counted_from_one_are_pointed_out(graded, said):
    result = graded("hw06", edits=[("observations.csv", "zeros,0,", "zeros,4,")])
    assert "units count from 0 to 3" in said(result)
