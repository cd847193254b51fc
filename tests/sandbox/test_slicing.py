"""Experiments as students write them are known to leave graded code alone, without running them."""

import pytest

from grader.sandbox.inside.slicing import Slicer
from grader.sandbox.inside.statements import split

GRADED = """
import torch
from torch import nn
SEEDS = [1, 2, 3]
X, Y = torch.rand(4, 2), torch.rand(4, 1)
criterion = nn.BCEWithLogitsLoss()
def initialise(layer): nn.init.zeros_(layer.bias)
def build_model(hidden, seed):
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(2, hidden), nn.Tanh(), nn.Linear(hidden, 1))
    initialise(model[0])
    return model
def train(model, steps):
    model.train()
    optimiser, losses = torch.optim.Adam(model.parameters()), []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = criterion(model(X), Y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses
"""
EXPERIMENTS = [
    "for seed in SEEDS:\n    model = build_model(2, seed)\n    losses = train(model, 600)\n"
    "    model.eval()\n    plt.plot(losses)\n    print(model(X))\nplt.savefig('a.png')",
    "_, axes = plt.subplots(3)\nfor ax, seed in zip(axes, SEEDS):\n"
    "    ax.bar(train(build_model(2, seed), 9))",
    "def draw(ax, model, x): ax.scatter(x, model(x))\ndraw(plt.gca(), build_model(2, 0), X)",
    "solved = {2: []}\nfor seed in SEEDS:\n    train(build_model(2, seed), 9)\n"
    "    solved[2].append(seed)",
    "runs = {seed: train(build_model(2, seed), 9) for seed in SEEDS}\n"
    "with open('runs.csv', 'w') as file: file.write(str(runs))",
    "import sys\ndef main(): train(build_model(2, 0), 9)\n"
    "if __name__ == '__main__': sys.exit(main())",
]


def slices(code):
    statements = dict(enumerate(split(code, "solution.py")))
    graded = {"SEEDS", "build_model", "train", "last"}
    return statements, Slicer(statements, graded, lambda _package: False).slices()


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_an_experiment_between_definitions_is_left_out(experiment):
    code = f"{GRADED}import matplotlib.pyplot as plt\n{experiment}\ndef last(): return train"
    statements, (only,) = slices(code)
    lines = [statements[index].line for index in only.statements]
    assert [line for line in lines if line > GRADED.count("\n")] == [code.count("\n") + 1]
    assert not only.whole_may_differ


@pytest.mark.parametrize(
    "later",
    [
        "X.mul_(2)",
        "X[0] = 1",
        "X.numpy()[0] = 1",
        "for row in X: row += 1",
        "torch.add(X, 1, out=X)",
        "def scale(x): x *= 2\nscale(X)",
        "def scale(x): x *= 2\ndef prepare(): scale(X)\nprepare()",
        "import random\nrandom.shuffle(SEEDS)",
        "torch.set_default_dtype(torch.float64)",
        "torch.nn.Tanh = nn.ReLU",
        "criterion.reduction = 'sum'",
        "from numpy import *",
    ],
)
def test_a_later_change_is_seen(later):
    _statements, found = slices(f"{GRADED}def last(): pass\n{later}")
    assert found[0].whole_may_differ


SCORING = """
import math
def target(x): return math.floor(x)
def evaluate(labels, splits):
    scores = {}
    for name in set(splits):
        hits = [y for y, split in zip(labels, splits) if split == name]
        scores[name] = {"count": len(hits)}
    return scores
"""
REUSED = """
labels, splits = [target(1)], ["train"]
with open("a", "w") as file:
    for label, s in zip(labels, splits): print(label, s, file=file)
scores = evaluate(labels, splits)
with open("b", "w") as file:
    for s in scores: file.write(s)
"""


@pytest.mark.parametrize("later", ["math.sqrt(2)", REUSED], ids=["shown", "reused"])
def test_a_shown_result_or_a_reused_loop_variable_is_not_told_as_a_change(later):
    statements = dict(enumerate(split(SCORING + later, "solution.py")))
    versions = Slicer(statements, {"target", "evaluate"}, lambda _name: False).slices()
    assert not any(version.later_changes for version in versions)


def test_a_sweep_is_not_told_as_a_change_if_the_graded_value_is_set_after_it():
    code = "LR = 5\ndef train(): return LR\nfor LR in (1, 2): print(train())\nLR = 3"
    statements = dict(enumerate(split(code, "solution.py")))
    latest = Slicer(statements, {"LR", "train"}, lambda _name: False).slices()[0]
    assert (latest.statements[-1], latest.later_changes) == (3, {})
