"""hw05 as an instructor would check it beside the student's code: by retraining all ten runs."""

import csv
import math
from pathlib import Path

import torch
from solution import SEEDS, build_model, train

X = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


def test_model():
    for hidden in (2, 8):
        model = build_model(hidden, 0)
        assert sum(parameter.numel() for parameter in model.parameters()) == 4 * hidden + 1


def test_reproducible():
    assert len(set(SEEDS)) == 5
    assert torch.equal(build_model(8, 1)(X), build_model(8, 1)(X))
    assert not torch.equal(build_model(8, 1)(X), build_model(8, 2)(X))


def test_runs():
    rows = list(csv.DictReader(Path("runs.csv").read_text("utf-8").splitlines()))
    assert len(rows) == 10
    for row in rows:
        losses = train(build_model(int(row["hidden"]), int(row["seed"])), 600)
        assert math.isclose(losses[-1], float(row["final_loss"]), rel_tol=0.05, abs_tol=1e-4)


def test_curve_of_the_example():
    model = build_model(2, 0)
    weights = torch.tensor([0.5, -0.4, 0.3, 0.8, 0.1, -0.2, 0.7, -0.6, 0.4])
    torch.nn.utils.vector_to_parameters(weights, model.parameters())
    assert math.isclose(train(model, 8)[-1], 0.6920, abs_tol=2.5e-4)
