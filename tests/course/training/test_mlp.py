"""Models that are stacks of affine layers, however they are written."""

import pytest

HEAD = "import torch\nfrom itertools import pairwise\nfrom torch import nn\n"
BUILD = """
def build_mlp(widths):
    layers = [part for a, b in pairwise(widths) for part in ({layer}, nn.ReLU())][:-1]
    return nn.Sequential({layers})
"""


@pytest.mark.parametrize(
    ("layer", "layers"),
    [
        ("nn.LazyLinear(b)", "*layers"),
        ("nn.Conv1d(a, b, 1)", "nn.Unflatten(1, (-1, 1)), *layers, nn.Flatten()"),
    ],
    ids=["lazy", "convolution"],
)
def test_unusual_affine_layers_are_read(graded, lost, layer, layers):
    code = HEAD + BUILD.format(layer=layer, layers=layers)
    assert "build-mlp" not in lost(graded("hw01", files={"solution.py": code}))
