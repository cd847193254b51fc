"""hw01: shapes and parameter counts. The task is in handout.md."""

from torch import nn


def layer_table(batch, widths, bias=True):
    """Return one dict per layer, with the keys weight, bias, output and parameters."""
    raise NotImplementedError


def build_mlp(widths):
    """Return an nn.Module: linear layers with ReLU between them, and nothing after the last."""
    raise NotImplementedError
