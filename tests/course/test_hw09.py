"""hw09: its oracles, its table, and cases that are not worth a folder under reference/."""

import csv
from itertools import product
from math import nan

import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from common.logits import accuracy, cross_entropy
from grader.reports.outline import first_fix
from hw09.hidden_cost import cost
from hw09.hidden_logistic import linear_logits
from hw09.hidden_selection import winners

SEEDS = st.integers(0, 2**32 - 1)
QUICK = settings(max_examples=25, derandomize=True, deadline=None)
NETWORKS = {"wide": [2, 27, 1], "deep": [2, 6, 6, 6, 1]}
BUILD = "    torch.manual_seed(seed)\n"
NO_LAYER_IS_CALLED = """[
    h := x, *(h := h @ m.weight.T + m.bias if [*m.parameters()] else h.relu() for m in model)
][-1]"""


def item(result, name):
    return next(item for item in result.items if item.id == name)


def table_of(rows):
    lines = (",".join(map(str, row)) for row in rows)
    return "\n".join(["config,seed,val_loss,test_accuracy", *lines])


def findings_of(found):
    return [finding for check in found.checks for finding in check.feedback.findings]


def measured(code, widths, seed, steps):
    """The logits and the labels of each split, as the student's script would have them."""
    model = code["run"](widths, seed, steps).requires_grad_(False)
    return {name: (model(x)[:, 0], y) for name, (x, y) in code["make_data"]().items()}


def loss_and_accuracy(found, on="val"):
    (logits, labels), loss = found["test"], torch.nn.BCEWithLogitsLoss()(*found[on])
    return loss.item(), ((logits >= 0) == labels).float().mean().item()


@pytest.fixture(scope="module")
def experiment(graded, sample_files):
    """Grades edited code on 50 steps. `measure` makes the table, from code edited as `made_by`."""
    torch.set_num_threads(1)

    def grade(edits=(), measure=loss_and_accuracy, made_by=None, moves=None, answers=()):
        source, code = sample_files("hw09")["solution.py"].decode(), {"__name__": "solution"}
        for old, new in edits if made_by is None else made_by:
            source = source.replace(old, new)
        exec(source, code)
        rows, total = [], {"wide": 0, "deep": 0}
        for config, seed in product(total, range(3)):
            loss, right = measure(measured(code, NETWORKS[config], seed, 50))
            rows.append((config, seed, loss + (moves or {}).get((config, seed), 0), right))
            total[config] += rows[-1][2]
        typed = [
            ("steps: 200", "steps: 50"),
            ("selected: wide", f"selected: {min(total, key=total.get)}"),
        ]
        changes = [("solution.py", *edit) for edit in edits]
        changes += [("answers.yaml", *edit) for edit in [*typed, *answers]]
        return graded("hw09", edits=changes, files={"runs.csv": table_of(rows)})

    return grade


@QUICK
@given(st.lists(st.integers(1, 20), min_size=2, max_size=7))
def test_cost_agrees_with_torch(widths):
    layers = list(map(torch.nn.Linear, widths, widths[1:]))
    assert cost(widths) == {
        "parameters": sum(value.numel() for layer in layers for value in layer.parameters()),
        "macs": sum(layer.weight.numel() for layer in layers),
    }


@QUICK
@given(SEEDS, st.floats(-8, 8), st.floats(0, 1e3))
def test_logistic_regression_is_at_the_optimum_whatever_the_units(seed, magnitude, offset):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(80, 2))
    y = (x @ rng.normal(size=2) + rng.normal(0, 2, 80) > 0).astype(float)
    design = torch.tensor(np.column_stack([x, np.ones(80)]))
    weights = torch.zeros(3, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        value = torch.nn.BCEWithLogitsLoss()(design @ weights, torch.tensor(y))
        value.backward()
        return value

    optimiser.step(loss)
    found = linear_logits((x + offset) * [10**magnitude, 1], y)
    assert cross_entropy(found, y) == pytest.approx(loss().item(), abs=1e-6)


@QUICK
@given(SEEDS, st.floats(0, 6), st.floats(0, 3))
def test_separable_data_scores_full_marks_however_thin_the_gap(seed, thinness, tails):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(200, 2)) * np.exp(tails * rng.normal(size=(200, 1)))
    y = (x[:, 1] > 0).astype(float)
    turn = np.linalg.qr(rng.normal(size=(2, 2)))[0]
    assume(0 < y.sum() < len(y))
    assert accuracy(linear_logits(x * [1, 10**-thinness] @ turn + 5, y), y) == 1


@pytest.mark.parametrize(
    ("x", "y", "right"),
    [
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], 0.5),
        ([[3, 3]] * 4, [0, 1, 1, 1], 0.75),
        ([[0, 0], [1, 1], [2, 2], [3, 3]], [0, 0, 1, 1], 1),
        ([[-1, 0], [0, 0], [0, 0], [1, 0]], [0, 0, 1, 1], 0.75),
        ([[-1e100, 1e-300], [1e100, 0], [1e99, 0], [-1e99, 0]], [0, 1, 1, 0], 1),
    ],
)
def test_degenerate_data(x, y, right):
    labels = np.array(y, dtype=float)
    assert accuracy(linear_logits(np.array(x, dtype=float), labels), labels) == right


@pytest.mark.parametrize(
    ("moves", "score"),
    [
        ({("wide", 2): 0.0004}, 20),
        ({("wide", 2): 0.004}, 18.33),
        ({("deep", 1): -0.01}, 18.33),
        (dict.fromkeys(product(NETWORKS, range(3)), 0.008), 13.33),
    ],
)
def test_every_row_of_a_stable_run_must_reproduce(experiment, moves, score):
    assert item(experiment(moves=moves), "run-table").score == score


def test_an_accuracy_that_is_one_sample_off_does_not_reproduce(experiment):
    flattered = experiment(measure=lambda found: np.add(loss_and_accuracy(found), [0, 1 / 128]))
    assert item(flattered, "run-table").score == 13.33


def by_batches(found):
    batches = zip(*(values.split(100) for values in found["val"]), strict=True)
    losses = [torch.nn.BCELoss()(logits.sigmoid(), labels).item() for logits, labels in batches]
    return np.mean(losses), loss_and_accuracy(found)[1]


@pytest.mark.parametrize(
    "measure",
    [
        lambda found: np.round(loss_and_accuracy(found), 2),
        lambda found: np.floor(np.multiply(loss_and_accuracy(found), 1000)) / 1000,
        by_batches,
    ],
    ids=["two-decimals", "cut-off", "by-batches"],
)
def test_honest_ways_to_measure_and_to_print_lose_nothing(experiment, measure):
    assert item(experiment(measure=measure), "run-table").score == 20


@pytest.mark.parametrize("logits", ["model(x)", NO_LAYER_IS_CALLED])
def test_a_run_that_magnifies_rounding_may_differ_as_much(experiment, logits):
    chaotic = [("lr=0.01", "lr=0.5, eps=1e-12"), ("model(x)[:, 0], y)", f"{logits}[:, 0], y)")]
    other_order = (BUILD, f"{BUILD}    x, y = x.flip(0), y.flip(0)\n")  # sums round differently
    assert experiment(chaotic, made_by=[*chaotic, other_order]).score == 80


def test_rounding_does_not_excuse_accuracies_beside_the_very_losses_of_the_runs(experiment):
    chaotic = [("lr=0.01", "lr=0.5, eps=1e-12")]
    flattered = experiment(chaotic, lambda found: np.add(loss_and_accuracy(found), [0, 3 / 128]))
    assert item(flattered, "run-table").score == 13.33


def broadcast(found):
    logits, labels = found["test"]
    return loss_and_accuracy(found)[0], ((logits[:, None] >= 0) == labels).float().mean().item()


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        (broadcast, "`[B, 1]`"),
        (lambda found: loss_and_accuracy(found, on="train"), "measured on `train`"),
        (lambda found: np.multiply(loss_and_accuracy(found), [1, 100]), "percentages"),
    ],
)
def test_a_wrong_way_of_measuring_is_told(experiment, measure, words):
    assert words in str(first_fix(experiment(measure=measure)).advice[0][1])


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("manual_seed(seed)", "manual_seed(0)"), "different seeds"),
        (("nn.ReLU()", "nn.Tanh()"), "uses `tanh`"),
        (("nn.Linear(a, b)", "nn.Linear(a, b, bias=False)"), "no bias"),
        (("range(steps)", "range(0)"), "however many"),
        (("range(steps)", "range(100)"), "however many"),
        (("    return model", "        return model"), "however many"),
        (("optimiser.step()", "pass"), "no step ever"),
        (("model.parameters()", "model[-1].parameters()"), "never learn"),
    ],
)
def test_a_faulty_run_is_explained_and_its_true_table_keeps_its_points(experiment, edit, words):
    result = experiment([edit])
    assert (result.score, words in str(first_fix(result).finding.message)) == (73.33, True)
    assert first_fix(result).advice


def test_a_model_that_returns_probabilities_is_one_fault(experiment):
    squashed = ("return model\n", "return nn.Sequential(model, nn.Sigmoid())\n")
    found = item(experiment([squashed], made_by=[]), "run-table")
    (finding,) = findings_of(found)
    assert (found.score, "applies `sigmoid`" in str(finding.message)) == (13.33, True)


def test_an_unseeded_run_is_not_blamed_on_the_table(experiment):
    found = item(experiment([(BUILD, "")], moves={("wide", 0): 5}), "run-table")
    assert found.mistakes == []
    assert all("same arguments differ" in str(finding.message) for finding in findings_of(found))


def test_data_that_changes_blocks_the_table_and_is_not_blamed_on_it(experiment):
    unseeded = (", generator=torch.Generator().manual_seed(0)", "")
    found = item(experiment([unseeded], moves={("wide", 0): 5}), "run-table")
    assert (found.status, found.mistakes) == ("blocked", [])


def test_a_lopsided_task_is_not_called_linear(experiment):
    task = item(experiment([("> 0.45", "> 0.05")]), "task")
    assert (task.score, task.mistakes) == (9, [])


def test_without_any_code_the_budgets_count_and_the_table_does_not(graded):
    result = graded("hw09", files={"solution.py": None})
    assert (item(result, "protocol").score, result.score) == (15, 15)


@pytest.mark.parametrize(
    ("rule", "deep", "picked"),
    [
        ("mean", [0.1, 0.12, 0.69], {"wide"}),
        ("median", [0.1, 0.12, 0.69], {"deep"}),
        ("best", [0.1, 0.5, 0.69], {"deep"}),
        ("mean", [0.1, 0.2, 0.36], {"wide", "deep"}),
        ("mean", [0.1, 0.1, nan], {"wide"}),
        ("median", [nan, 0.1, 0.1], {"deep"}),
    ],
)
def test_selection_follows_the_rule(rule, deep, picked):
    losses = dict(zip(product(NETWORKS, range(3)), [0.2, 0.22, 0.24, *deep], strict=True))
    assert winners(losses, rule) == picked


def test_chinese_words_are_accepted(graded):
    words = [("runs.csv", "wide", "宽"), ("runs.csv", "deep", "深网络")]
    words += [("answers.yaml", "by: mean", "by: 平均值"), ("answers.yaml", "d: wide", "d: 宽网络")]
    assert graded("hw09", edits=words).score == 80


def test_runs_on_other_numbers_earn_nothing(graded, course):
    marker = f"variant: {course.assignment('hw09').variants.numbered(1).name}\nselected:"
    result = graded("hw09", edits=[("answers.yaml", "selected:", marker)])
    assert (item(result, "run-table").score, item(result, "selection").score) == (0, 0)
    assert "Your handout asks" in str(first_fix(result).finding.message)


@pytest.mark.parametrize(("diverges", "score"), [(True, 20), (False, 6.67)])
def test_a_blank_figure_is_nan_and_reproduces_only_if_the_run_diverges(graded, diverges, score):
    rows = [(config, seed, "", "") for config in NETWORKS for seed in range(3)]
    edits = [
        ("answers.yaml", "steps: 200", "steps: 50"),
        ("solution.py", BUILD, f"{BUILD}    x = x * float('inf')\n"),
    ]
    result = graded("hw09", edits=edits[: 1 + diverges], files={"runs.csv": table_of(rows)})
    assert item(result, "run-table").score == score


def test_a_blank_figure_is_nan_in_other_run_tables_too(graded, checkout):
    header, *rows = csv.reader((checkout / "reference/hw05/runs.csv").read_text("utf-8").split())
    rows[0][2:] = [""] * 5 + ["False"]
    result = graded("hw05", files={"runs.csv": "\n".join(map(",".join, [header, *rows]))})
    (finding,) = findings_of(item(result, "run-table"))
    assert (finding.mistake, finding.where.line) == ("table-not-reproduced", 2)


@pytest.mark.parametrize("activation", ["ReLU", "Tanh"])
def test_the_activation_is_checked_at_the_greatest_depth(graded, activation):
    answers = f"wide: [2, 9, 1]\ndeep: {[2, *[4] * 20, 1]}\nseeds: [0]\nsteps: 50\n"
    edit = ("solution.py", "nn.ReLU()", f"nn.{activation}() if len(widths) > 3 else nn.ReLU()")
    result = graded("hw09", edits=[edit], files={"answers.yaml": answers, "runs.csv": None})
    (check,) = (c for c in item(result, "run-table").checks if "right_model" in c.name)
    said = [str(finding.message) for finding in check.feedback.findings]
    wrong = ["The model uses `tanh` between its layers, not `relu`."]
    assert said == (wrong if activation == "Tanh" else [])


def test_biases_counted_for_the_inputs_are_told_so(graded):
    edit = ("solution.py", "sum(widths[1:])", "sum(widths[:-1])")
    result = graded("hw09", edits=[edit], files={"answers.yaml": None})
    assert "each of its outputs" in str(findings_of(item(result, "cost"))[0].hint)


def test_one_flattered_accuracy_is_found_where_other_chaotic_runs_keep_their_losses(experiment):
    gains = iter([0, 0, 0, 0, 3 / 128, 0])
    chaotic = [("lr=0.01", "lr=0.5, eps=1e-12")]
    result = experiment(chaotic, lambda found: np.add(loss_and_accuracy(found), [0, next(gains)]))
    assert item(result, "run-table").score == 18.33


def test_a_table_of_doubled_steps_is_told_so_and_its_losses_earn_nothing(experiment):
    found = item(experiment(made_by=[("range(steps)", "range(2 * steps)")]), "run-table")
    (losses,) = (check for check in found.checks if "val_loss" in check.name)
    assert (losses.score, "runs of 100 steps" in str(findings_of(found)[0].hint)) == (0, True)


def test_a_slip_that_changes_few_figures_is_told_if_it_gives_them_all(experiment):
    def cut_at_a_half(found):
        logits, labels = found["test"]
        return loss_and_accuracy(found)[0], ((logits >= 0.5) == labels).float().mean().item()

    # Large logits leave few samples between the two cuts.
    sure = (
        "    return model\n",
        "    for p in model[-1].parameters():\n        p.data *= 40\n    return model\n",
    )
    found = item(experiment([sure], cut_at_a_half), "run-table")
    assert 13.33 < found.score < 20
    assert "cut the logits at 0.5" in str(findings_of(found)[0].hint)


def test_a_network_whose_rows_come_from_other_runs_is_named(experiment):
    longer = [("range(steps)", "range(steps if len(widths) == 3 else 120)")]
    hint = first_fix(experiment(made_by=longer)).finding.hint
    assert "only rows of `deep`" in str(hint)
    assert "`run([2, 6, 6, 6, 1], 0, 50)`" in str(hint)


def test_one_accuracy_throughout_is_not_traced_to_a_split(experiment):
    hint = first_fix(
        experiment(measure=lambda found: (loss_and_accuracy(found)[0], 1))
    ).finding.hint
    assert str(hint).startswith("This row's `val_loss` reproduces.")


def test_wrong_weights_are_not_blamed_on_the_biases(graded):
    edit = ("solution.py", "a * b for", "a + b for")
    result = graded("hw09", edits=[edit], files={"answers.yaml": None})
    assert "should be the number of weights" in str(findings_of(item(result, "cost"))[0].hint)


@pytest.mark.parametrize(("part", "is_told"), [(":128", True), ("100:228", False)])
def test_splits_that_begin_alike_are_told_so(graded, part, is_told):
    edit = ("solution.py", "x[size:320], y[size:320]", f"x[{part}], y[{part}]")
    task = item(graded("hw09", edits=[edit]), "task")
    assert task.mistakes == ["splits-overlap"]
    assert ("begin with the same points" in str(findings_of(task)[0].hint)) == is_told


@pytest.mark.parametrize(
    "loss",
    [
        "nn.functional.binary_cross_entropy_with_logits(z, t)",
        "nn.BCEWithLogitsLoss(reduction='sum', pos_weight=torch.tensor(2.0))(z, t)",
        "nn.BCELoss()(z.sigmoid(), t)",
        "(nn.functional.softplus(z) - t * z).mean()",
    ],
)
@pytest.mark.parametrize(("labels", "is_told"), [("y", True), ("1 - y[i]", True), ("y[i]", False)])
def test_shuffled_points_must_keep_their_labels(graded, loss, labels, is_told):
    plain = "nn.functional.binary_cross_entropy_with_logits(model(x)[:, 0], y)"
    shuffled = f"(lambda z, t: {loss})(model(x[i := torch.randperm(len(x))])[:, 0], {labels})"
    result = graded("hw09", edits=[("solution.py", plain, shuffled)])
    messages = [str(finding.message) for finding in findings_of(item(result, "run-table"))]
    assert any("another label" in message for message in messages) == is_told


@pytest.mark.parametrize(
    ("setting", "is_told"), [("lr=0.01, maximize=True", True), ("lr=1000", False)]
)
def test_climbing_the_loss_is_a_slip_and_overshooting_is_not(graded, setting, is_told):
    result = graded("hw09", edits=[("solution.py", "lr=0.01", setting)], files={"runs.csv": None})
    messages = [str(finding.message) for finding in findings_of(item(result, "run-table"))]
    assert any("raises the loss" in message for message in messages) == is_told


def test_a_table_made_with_one_seed_throughout_is_told_so(experiment):
    result = experiment(made_by=[("manual_seed(seed)", "manual_seed(0)")])
    assert "from its own seed" in str(first_fix(result).finding.hint)


@pytest.mark.parametrize(
    ("loop", "told"),
    [("range(1, steps)", [2]), ("range(steps + 1)", [4]), ("range(1, steps + 1)", [])],
)
def test_a_loop_that_is_one_step_off_is_counted(experiment, loop, told):
    findings = findings_of(item(experiment([("range(steps)", loop)]), "run-table"))
    messages = [f"Asked for 3 steps, `run` updates the weights {count} times." for count in told]
    assert [str(finding.message) for finding in findings] == messages


def test_a_step_outside_the_loop_is_pointed_at(graded):
    result = graded("hw09", edits=[("solution.py", "    optimiser.step()", "optimiser.step()")])
    finding = findings_of(item(result, "run-table"))[0]
    assert (finding.mistake, finding.where.source) == ("never-stepped", "optimiser.step()")


@pytest.mark.parametrize(
    "backward",
    [
        "slopes = torch.func.grad(loss)(weights).values()",
        "slopes = torch.autograd.grad(loss(weights), [*weights.values()], create_graph=True)",
    ],
)
def test_a_look_at_the_labels_upsets_no_other_way_to_get_gradients(experiment, backward):
    plain = "nn.functional.binary_cross_entropy_with_logits(model(x)[:, 0], y).backward()"
    lines = [
        "weights = dict(model.named_parameters())",
        "logits = lambda w: torch.func.functional_call(model, w, x)[:, 0]",
        "loss = lambda w: nn.functional.binary_cross_entropy_with_logits(logits(w), y)",
        backward,
        "for weight, slope in zip(model.parameters(), slopes): weight.grad = slope.detach()",
    ]
    result = experiment([(plain, "\n        ".join(lines))])
    assert findings_of(item(result, "run-table")) == []
