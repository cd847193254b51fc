"""hw01 as an instructor would check it beside the student's code, for the other graders."""

import random
from itertools import pairwise
from pathlib import Path

import torch
import yaml
from solution import build_mlp, layer_table

ANSWERS = yaml.safe_load(Path("answers.yaml").read_text("utf-8"))
WIDTHS = [random.Random(count).sample(range(1, 65), count) for count in (2, 3, 4, 6)]


def test_shapes():
    assert list(ANSWERS["shapes"].values()) == [
        [3, 2],
        [4, 2],
        [4],
        [3, 4],
        [3, 4],
        [1, 4],
        [1],
        [3, 1],
    ]


def test_parameter_count():
    assert ANSWERS["parameters"] == {"layer1": 12, "layer2": 5, "total": 17}


def test_batch_axis():
    assert list(ANSWERS["single_sample"].values()) == [[2], [1, 2], [1, 4], [1, 1]]
    assert (ANSWERS["batch_axis"], ANSWERS["total_with_batch_300"]) == (0, 17)


def test_layer_table():
    for widths in WIDTHS:
        for bias in (True, False):
            for row, (into, out) in zip(
                layer_table(9, widths, bias), pairwise(widths), strict=True
            ):
                assert tuple(row["weight"]) == (out, into)
                assert tuple(row["output"]) == (9, out)
                assert row["parameters"] == out * (into + bias)


def test_build_mlp():
    for widths in WIDTHS:
        model, x = build_mlp(widths), torch.randn(24, widths[0])
        parameters, expected = list(model.parameters()), x
        for depth, (weight, bias) in enumerate(zip(parameters[::2], parameters[1::2], strict=True)):
            expected = (expected.relu() if depth else expected) @ weight.T + bias
        torch.testing.assert_close(model(x), expected)
