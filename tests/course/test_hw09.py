"""hw09: its oracles, the chaos rule, and cases that are not worth a folder under reference/."""

import csv

import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from common.logits import accuracy, cross_entropy
from grader.reports.outline import first_fix
from hw09.hidden_cost import cost
from hw09.hidden_logistic import linear_logits

SEEDS = st.integers(0, 2**32 - 1)
QUICK = settings(max_examples=25, derandomize=True, deadline=None)
BASE = "wrong/hw09/budgets-unmatched"  # its runs are short, and its table is right
BUILD = "    torch.manual_seed(seed)\n"


def item(result, name):
    return next(item for item in result.items if item.id == name)


def table_of(rows):
    lines = (",".join(map(str, row)) for row in rows)
    return "\n".join(["config,seed,val_loss,test_accuracy", *lines])


@pytest.fixture
def run_table(graded, sample_files):
    """The `run-table` item and the calls of `run`, with each network's losses moved by so much."""
    text = sample_files(BASE)["runs.csv"].decode()
    _header, *rows = csv.reader(text.splitlines())

    def grade(edits=(), **moves):
        moved = [
            (config, seed, float(loss) + moves.get(config, [0] * 3)[int(seed)], right)
            for config, seed, loss, right in rows
        ]
        counted = [(BUILD, f"    print('called')\n{BUILD}"), *edits]
        code = [("solution.py", *edit) for edit in counted]
        result = graded("hw09", BASE, code, {"runs.csv": table_of(moved)})
        return item(result, "run-table"), result.output.count("called")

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
    ("moves", "mistakes", "calls"),
    [
        ({}, [], 5),
        ({"wide": [0.2, 0.2, 0]}, [], 7),
        ({"deep": [0.39, 0.39, 0.39]}, [], 5),
        ({"deep": [0.5, 0.3, 0.5]}, [], 6),
        ({"wide": [0.04, 0.04, 0.04]}, ["table-not-reproduced"], 7),
        ({"deep": [0.41, 0.41, 0.41]}, ["table-not-reproduced"], 7),
    ],
)
def test_one_row_of_each_network_is_enough(run_table, moves, mistakes, calls):
    found, made = run_table(**moves)
    assert (found.mistakes, found.score, made) == (mistakes, 13 if mistakes else 20, calls)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ((BUILD, ""), "same arguments differ"),
        (("manual_seed(seed)", "manual_seed(0)"), "different seeds"),
        (("nn.ReLU()", "nn.Tanh()"), "uses `tanh`"),
        (("*layers[:-1]", "*layers[:-1], nn.Sigmoid()"), "applies `sigmoid`"),
        (("nn.Linear(a, b)", "nn.Linear(a, b, bias=False)"), "number of parameters"),
        (("optimiser.step()", "pass"), "however many"),
    ],
)
def test_a_faulty_run_is_explained(run_table, edit, words):
    found, _calls = run_table([edit])
    messages = [str(f.message) for check in found.checks for f in check.feedback.findings]
    assert any(words in message for message in messages), messages


def test_data_that_changes_blocks_the_table_and_is_not_blamed_on_it(run_table):
    found, _calls = run_table([(", generator=torch.Generator().manual_seed(0)", "")], wide=[1] * 3)
    assert (found.status, found.mistakes) == ("blocked", [])


def test_a_lopsided_task_is_not_called_linear(graded):
    task = item(graded("hw09", BASE, [("solution.py", "> 0.45", "> 0.05")]), "task")
    assert (task.score, task.mistakes) == (9, [])


def test_budgets_count_without_any_code(graded):
    assert item(graded("hw09", files={"solution.py": None}), "protocol").score == 15


@pytest.mark.parametrize(
    ("rule", "deep", "selected", "score", "mistakes"),
    [
        ("mean", [0.1, 0.12, 0.69], "wide", 10, []),
        ("mean", [0.1, 0.12, 0.69], "deep", 0, ["selected-on-test"]),
        ("median", [0.1, 0.12, 0.69], "wide", 0, []),
        ("best", [0.1, 0.5, 0.69], "deep", 10, []),
        ("mean", [0.1, 0.2, 0.36], "deep", 10, []),
        ("mean", [0.1, 0.2, 0.36], "wide", 10, []),
        ("mean", [0.1, 0.1, "nan"], "wide", 10, []),
        ("median", ["nan", 0.1, 0.1], "deep", 10, []),
    ],
)
def test_selection_follows_the_rule(graded, rule, deep, selected, score, mistakes):
    rows = [("wide", seed, loss, 0.8) for seed, loss in enumerate([0.2, 0.22, 0.24])]
    rows += [("deep", seed, loss, 0.9) for seed, loss in enumerate(deep)]
    answers = f"select_by: {rule}\nselected: {selected}\n"
    files = {"runs.csv": table_of(rows), "answers.yaml": answers, "solution.py": None}
    found = item(graded("hw09", files=files), "selection")
    assert (found.score, found.mistakes) == (score, mistakes)


def findings_of(found):
    return [finding for check in found.checks for finding in check.feedback.findings]


@pytest.mark.parametrize(
    ("moves", "noted"),
    [
        ({}, []),
        ({"wide": [0.2, 0.2, 0]}, ["config=wide, seed=0", "config=wide, seed=1"]),
        ({"deep": [0.3, 0.3, 0.3]}, ["config=deep, seed=0"]),
    ],
)
def test_rows_that_were_rerun_and_missed_are_noted_at_no_cost(run_table, moves, noted):
    found, _calls = run_table(**moves)
    notes = " ".join(str(note) for check in found.checks for note in check.feedback.notes)
    assert (found.score, notes.split("`")[1::2]) == (20, noted)


@pytest.mark.parametrize("cells", [("", 0.5), ("", ""), ("nan", "nan")])
@pytest.mark.parametrize("diverges", [True, False])
def test_a_blank_figure_is_nan_and_reproduces_only_if_the_run_diverges(graded, cells, diverges):
    rows = [(config, seed, *cells) for config in ("wide", "deep") for seed in range(3)]
    half = (
        "solution.py",
        "y = ((x.norm(dim=1) - 1.3).abs() > 0.45)",
        "y = (torch.arange(448) % 2)",
    )
    ruin = ("solution.py", BUILD, f"{BUILD}    x = x * float('inf')\n")
    result = graded("hw09", BASE, [half, ruin][: 1 + diverges], {"runs.csv": table_of(rows)})
    found = item(result, "run-table")
    assert (found.score, item(result, "selection").score) == (20 if diverges else 13, 10)
    if not diverges:
        (finding,) = findings_of(found)
        assert (finding.where.line, finding.hint) == (2, None)
        assert "`nan`" in str(finding.message)
        assert "No other `wide` row" in str(finding.message)


def test_a_blank_figure_is_nan_in_other_run_tables_too(graded, checkout):
    header, *rows = csv.reader((checkout / "reference/hw05/runs.csv").read_text("utf-8").split())
    rows[0][2:] = [""] * 5 + ["False"]
    result = graded("hw05", files={"runs.csv": "\n".join(map(",".join, [header, *rows]))})
    (finding,) = findings_of(item(result, "run-table"))
    assert (finding.mistake, finding.where.line) == ("table-not-reproduced", 2)


def test_a_true_table_of_a_model_that_returns_probabilities_keeps_its_points(run_table):
    found, _calls = run_table([("return model\n", "return nn.Sequential(model, nn.Sigmoid())\n")])
    (finding,) = findings_of(found)
    assert (found.score, "applies `sigmoid`" in str(finding.message)) == (13, True)


def test_an_unseeded_run_is_not_blamed_on_the_table(run_table):
    found, _calls = run_table([(BUILD, "")], wide=[1] * 3)
    assert (found.score, found.mistakes) == (6, [])
    assert len({finding.message for finding in findings_of(found)}) == 1


def test_a_true_table_of_a_run_that_never_trains_keeps_its_points(graded):
    rows = [(config, seed, 0.69, 0.5) for config in ("wide", "deep") for seed in range(3)]
    edits = [
        ("solution.py", "range(steps)", "range(0)"),
        ("solution.py", "y = ((x.norm(dim=1) - 1.3).abs() > 0.45)", "y = (torch.arange(448) % 2)"),
    ]
    found = item(graded("hw09", BASE, edits, {"runs.csv": table_of(rows)}), "run-table")
    assert (found.score, found.mistakes) == (13, [])
    assert "however many" in str(found.message)


@pytest.mark.parametrize("activation", ["ReLU", "Tanh"])
def test_the_activation_is_checked_at_the_greatest_depth(graded, activation):
    answers = f"wide: [2, 9, 1]\ndeep: {[2, *[4] * 20, 1]}\nseeds: [0, 1, 2]\nsteps: 50\n"
    edit = ("solution.py", "nn.ReLU()", f"nn.{activation}() if len(widths) > 3 else nn.ReLU()")
    result = graded("hw09", BASE, [edit], {"answers.yaml": answers})
    (check,) = (c for c in item(result, "run-table").checks if "right_model" in c.name)
    said = [str(finding.message) for finding in check.feedback.findings]
    wrong = ["The model uses `tanh` between its layers, not `relu`."]
    assert said == (wrong if activation == "Tanh" else [])


def test_a_fault_in_the_model_gets_only_general_advice(graded):
    result = graded(
        "hw09", edits=[("solution.py", "return model\n", "return model.append(nn.Tanh())\n")]
    )
    assert "applies `tanh`" in str(first_fix(result).finding.message)
    assert [str(label) for label, _text in first_fix(result).advice] == ["General advice"]
